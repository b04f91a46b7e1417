{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (dict "app.kubernetes.io/name" "nodeledger") $monitoring.labels }}
{{- if $monitoring.podMonitor }}
{{- /* While an upgrade changes the scheme, the pods that have not been replaced yet are scraped as before. */}}
{{- $schemes := list (include "nodeledger.scheme" .) }}
{{- range $kind, $name := dict "DaemonSet" "nodeledger" "Deployment" "nodeledger-aggregator" }}
{{- range lookup "apps/v1" $kind $.Release.Namespace $name | dig "spec" "template" "spec" "containers" list }}
{{- range .ports }}
{{- if has .name (list "http" "https") }}{{ $schemes = append $schemes .name | uniq }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- if has "https" $schemes }}
# A PodMonitor takes its token from a Secret. This account may read metrics, and nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodeledger-scraper
  namespace: {{ .Release.Namespace | quote }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: nodeledger-scraper
  namespace: {{ .Release.Namespace | quote }}
  annotations: {kubernetes.io/service-account.name: nodeledger-scraper}
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeledger-scraper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodeledger-metrics-reader}
subjects:
  - {kind: ServiceAccount, name: nodeledger-scraper, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: nodeledger
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: nodeledger}
  podMetricsEndpoints:
    {{- range $schemes }}
    - port: {{ . }}
      scheme: {{ . }}
      {{- if eq . "https" }}
      authorization: {credentials: {name: nodeledger-scraper, key: token}}
      {{- with include "nodeledger.tlsSecret" $ }}
      tlsConfig: {serverName: nodeledger, ca: {secret: {name: {{ quote . }}, key: ca.crt}}}
      {{- else }}
      tlsConfig: {insecureSkipVerify: true}
      {{- end }}
      {{- end }}
      interval: {{ $monitoring.interval }}
      honorLabels: true # our namespace and pod labels are about other pods
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
    {{- end }}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: nodeledger
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "files/monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nodeledger-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  nodeledger.json: {{ .Files.Get "files/monitoring/dashboard.json" | toJson }}
{{- end }}
