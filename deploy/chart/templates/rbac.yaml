{{- define "nodeledger.quotaRules" -}}
- apiGroups: [scheduling.sigs.k8s.io, scheduling.x-k8s.io]
  resources: [elasticquotas]
  verbs: [list, watch]
- apiGroups: [apps.cozystack.io]
  resources: [tenants]
  verbs: [list, watch]
- apiGroups: [gpu.cozystack.io]
  resources: [gpuclasses]
  verbs: [list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [clusterqueues, cohorts, localqueues]
  verbs: [list, watch]
- apiGroups: [scheduling.volcano.sh]
  resources: [podgroups, queues]
  verbs: [list, watch]
- apiGroups: [quota.openshift.io]
  resources: [clusterresourcequotas]
  verbs: [list, watch]
- apiGroups: [capsule.clastix.io]
  resources: [globalresourcequotas, tenants]
  verbs: [list, watch]
{{- end }}
{{- $namespace := quote .Release.Namespace -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger
  namespace: {{ $namespace }}
---
# All that the node agent asks of the API server and of its kubelet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get]
  {{- if and .Values.agent.enabled (include "nodeledger.usesConfigz" .) }}
  - apiGroups: [""]
    resources: [nodes/stats, nodes/configz{{ if .Values.kubelet.allowNodesProxy }}, nodes/proxy{{ end }}]
    verbs: [get]
  {{- end }}
  {{- if or .Values.agent.topology .Values.agent.shadow }}
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [get, list, watch{{ if not .Values.agent.shadow }}, create, patch{{ end }}]
  {{- end }}
  {{- if and .Values.agent.numatopology (not .Values.agent.shadow) }}
  - apiGroups: [nodeinfo.volcano.sh]
    resources: [numatopologies]
    verbs: [get, list, watch, create, patch]
  {{- end }}
  {{- if not .Values.agent.shadow }}
  - apiGroups: [nodeledger.io]
    resources: [nodestates, nodeusages]
    verbs: [create, patch]
  - apiGroups: [nodeledger.io]
    resources: [nodebudgets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if and .Values.agent.enabled (include "nodeledger.guardsMetrics" .) }}
  {{- include "nodeledger.reviewRules" . | nindent 2 }}
  {{- end }}
---
{{ include "nodeledger.binding" (list . "nodeledger" "nodeledger") }}
{{- if include "nodeledger.aggregates" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger-aggregator
  namespace: {{ $namespace }}
---
# All that the aggregator asks. For --aggregate, bind this role and the Role of its name to the agent's account too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-aggregator
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, pods, resourcequotas]
    verbs: [list, watch]
  {{- include "nodeledger.quotaRules" . | nindent 2 }}
  - apiGroups: [nodeledger.io]
    resources: [nodeusages]
    verbs: [list, watch]
  - apiGroups: [nodeledger.io]
    resources: [clusterquotausages, nodebudgets, quotausages]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [nodeledger.io]
    resources: [budgetrenewals]
    verbs: [list, watch]
  - apiGroups: [nodeledger.io]
    resources: [usagetotals]
    verbs: [list, create, patch, delete]
  - apiGroups: [nodeledger.io]
    resources: [usagehistories]
    verbs: [get, list, create, delete]
  # To clear up once --enforce inherited is switched off.
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [nodeledger-inherited]
    verbs: [delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- if include "nodeledger.guardsMetrics" . }}
  {{- include "nodeledger.reviewRules" . | nindent 2 }}
  {{- end }}
---
{{ include "nodeledger.binding" (list . "nodeledger-aggregator" "nodeledger-aggregator") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeledger-aggregator
  namespace: {{ $namespace }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodeledger]
    verbs: [get, patch]
  # A role cannot limit a create by name, so the admission policy does.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeledger-aggregator
  namespace: {{ $namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nodeledger-aggregator}
subjects:
  - {kind: ServiceAccount, name: nodeledger-aggregator, namespace: {{ $namespace }}}
{{- end }}
---
# Bind a scraper's account to this. It shows the figures of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
# Bind operators to this. It is all that the commands read, and it shows every namespace's pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-operator
rules:
  - apiGroups: [""]
    resources: [events, limitranges, namespaces, nodes, pods, resourcequotas]
    verbs: [get, list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list, watch]
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [get, list, watch]
  - apiGroups: [nodeledger.io]
    resources: [budgetrenewals, clusterquotausages, nodebudgets, nodestates, nodeusages, quotausages, usagehistories, usagetotals]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [resourceflavors]
    verbs: [list, watch]
  - apiGroups: [hnc.x-k8s.io]
    resources: [hierarchicalresourcequotas]
    verbs: [list, watch]
  - apiGroups: [scheduling.run.ai]
    resources: [queues]
    verbs: [list, watch]
  {{- include "nodeledger.quotaRules" . | nindent 2 }}
---
# Whoever may view a namespace may view its QuotaUsages.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeledger-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [nodeledger.io]
    resources: [quotausages]
    verbs: [get, list, watch]
