# Rendered from deploy/chart by scripts/manifests. Change the chart, not this file.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger-withdraw
  namespace: "nodeledger"
  annotations: {helm.sh/hook: post-delete, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded", helm.sh/hook-weight: "-1"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-withdraw
  annotations: {helm.sh/hook: post-delete, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded", helm.sh/hook-weight: "-1"}
rules:
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [list, delete]
  - apiGroups: [nodeledger.io]
    resources: [nodeusages, quotausages]
    verbs: [list, delete]
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [nodeledger-inherited]
    verbs: [list, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodeledger]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeledger-withdraw
  annotations: {helm.sh/hook: post-delete, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded", helm.sh/hook-weight: "-1"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger-withdraw}
subjects:
  - {kind: ServiceAccount, name: nodeledger-withdraw, namespace: "nodeledger"}
---
# Deletes what was published. It runs once the agents have lost their rights, so that none can put its object back.
apiVersion: batch/v1
kind: Job
metadata:
  name: nodeledger-withdraw
  namespace: "nodeledger"
  annotations: {helm.sh/hook: post-delete, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodeledger
        app.kubernetes.io/component: withdraw
    spec:
      serviceAccountName: nodeledger-withdraw
      restartPolicy: Never
      enableServiceLinks: false
      priorityClassName: "system-cluster-critical"
      nodeSelector: {"kubernetes.io/os":"linux"}
      containers:
        - name: withdraw
          image: "localhost/nodeledger:dev"
          imagePullPolicy: IfNotPresent
          args: [withdraw, --all]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
