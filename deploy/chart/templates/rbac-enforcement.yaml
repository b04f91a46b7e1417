{{- $enforcement := .Values.enforcement }}
{{- if $enforcement.cpu }}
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
{{ include "nodeledger.binding" (list . "nodeledger-enforcement" "nodeledger") }}
{{- end }}
{{- $bounds := and $enforcement.inherited (not $enforcement.dryRun) }}
{{- if or $enforcement.cpu $bounds }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-aggregator-enforcement
rules:
  {{- if $enforcement.cpu }}
  - apiGroups: [nodeledger.io]
    resources: [budgetrenewals]
    verbs: [create, patch]
  {{- end }}
  {{- if $bounds }}
  # For --enforce inherited alone. A role cannot limit a create by name, so the admission policy does.
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [create]
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [nodeledger-inherited]
    verbs: [patch, delete]
  {{- end }}
---
{{ include "nodeledger.binding" (list . "nodeledger-aggregator-enforcement" "nodeledger-aggregator") }}
{{- end }}
