# All that the node agent asks of the API server.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [get, list, watch, create, patch]
---
apiVersion: v1
kind: Namespace
metadata:
  name: nodeledger
  labels:
    # Host paths need this level, though the pod itself is not privileged.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger
  namespace: nodeledger
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeledger
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger}
subjects:
  - {kind: ServiceAccount, name: nodeledger, namespace: nodeledger}
