{{- $job := dict "root" . "component" "withdraw" "own" .Values.aggregator }}
{{- $hook := `helm.sh/hook: post-delete, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"` }}
{{- $first := printf `{%s, helm.sh/hook-weight: "-1"}` $hook -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger-withdraw
  namespace: {{ .Release.Namespace | quote }}
  annotations: {{ $first }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-withdraw
  annotations: {{ $first }}
rules:
  {{- if not .Values.handOver }}
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [list, delete]
  {{- end }}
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
  annotations: {{ $first }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger-withdraw}
subjects:
  - {kind: ServiceAccount, name: nodeledger-withdraw, namespace: {{ .Release.Namespace | quote }}}
---
# Deletes what was published. It runs once the agents have lost their rights, so that none can put its object back.
apiVersion: batch/v1
kind: Job
metadata:
  name: nodeledger-withdraw
  namespace: {{ .Release.Namespace | quote }}
  annotations: { {{- $hook -}} }
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "nodeledger.labels" "withdraw" | nindent 8 }}
    spec:
      serviceAccountName: nodeledger-withdraw
      restartPolicy: Never
      {{- include "nodeledger.placement" $job | nindent 6 }}
      containers:
        - name: withdraw
          {{- include "nodeledger.image" . | nindent 10 }}
          args: [withdraw, --all{{ if .Values.handOver }}, --hand-over{{ end }}]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          {{- include "nodeledger.unprivileged" $job | nindent 10 }}
