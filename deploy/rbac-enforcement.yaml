# Rendered from deploy/chart by scripts/manifests. Change the chart, not this file.
---
# What --enforce cpu needs on the agent. It can read its budget, but only the aggregator can write one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-enforcement
rules:
  - apiGroups: [nodeledger.io]
    resources: [budgetrenewals, nodebudgets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-aggregator-enforcement
rules:
  - apiGroups: [nodeledger.io]
    resources: [budgetrenewals]
    verbs: [create, patch]
  # For --enforce inherited alone. A role cannot limit a create by name, so the admission policy does.
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [create]
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [nodeledger-inherited]
    verbs: [patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeledger-enforcement
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger-enforcement}
subjects:
  - {kind: ServiceAccount, name: nodeledger, namespace: "nodeledger"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeledger-aggregator-enforcement
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger-aggregator-enforcement}
subjects:
  - {kind: ServiceAccount, name: nodeledger-aggregator, namespace: "nodeledger"}
