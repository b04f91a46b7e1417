{{/* A cluster has room for one release, so names are fixed. */}}

{{- define "nodeledger.labels" -}}
app.kubernetes.io/name: nodeledger
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "nodeledger.image" -}}
{{- with .Values.image -}}
image: {{ if .digest }}{{ printf "%s@%s" .repository .digest | quote }}{{ else }}{{ printf "%s:%s" .repository .tag | quote }}{{ end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

{{/* Each of these three is "true" or empty. */}}
{{- define "nodeledger.needsProxy" -}}
{{- if semverCompare "<1.33.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{- define "nodeledger.usesConfigz" -}}
{{- $kubelet := .Values.kubelet }}
{{- $allowed := or $kubelet.allowNodesProxy (not (include "nodeledger.needsProxy" .)) }}
{{- $wanted := or (eq $kubelet.configFrom "configz") (and (eq $kubelet.configFrom "auto") (or $allowed (not $kubelet.checkpoints))) }}
{{- if and $wanted (not $allowed) }}
{{- fail "before Kubernetes 1.33, /configz needs kubelet.allowNodesProxy=true; or read the file, with kubelet.checkpoints=true" }}
{{- else if and (not $wanted) (not $kubelet.checkpoints) }}
{{- fail "kubelet.configFrom=file needs the kubelet's folder, which kubelet.checkpoints=false leaves out" }}
{{- else if $wanted }}true{{ end }}
{{- end }}

{{- define "nodeledger.aggregates" -}}
{{- if and .Values.aggregator.enabled (not .Values.agent.shadow) }}true
{{- else if or .Values.enforcement.cpu .Values.enforcement.inherited }}
{{- fail "enforcement needs the aggregator, and so neither aggregator.enabled=false nor agent.shadow=true" }}
{{- end }}
{{- end }}

{{/* The rest take a dict of the chart's root, a component and that component's values. */}}
{{- define "nodeledger.podMetadata" -}}
labels:
  {{- include "nodeledger.labels" .component | nindent 2 }}
  {{- with .own.podLabels }}{{ toYaml . | nindent 2 }}{{ end }}
{{- $annotations := deepCopy .own.podAnnotations }}
{{- with .root.Values.config }}{{ $_ := set $annotations "nodeledger.io/config-digest" (toYaml . | sha256sum) }}{{ end }}
{{- with $annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "nodeledger.placement" -}}
enableServiceLinks: false
{{- range $key := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.own $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "nodeledger.serving" -}}
ports: [{name: http, containerPort: {{ .own.port }}}]
livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 30, timeoutSeconds: 5}
readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
resources: {{- toYaml .own.resources | nindent 2 }}
{{- end }}

{{- define "nodeledger.unprivileged" -}}
securityContext:
  runAsNonRoot: true
  {{- if not .root.Values.openshift.enabled }}
  runAsUser: 65532
  {{- end }}
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Takes the chart's root. The members that make a host mount read-only. */}}
{{- define "nodeledger.readOnly" -}}
readOnly: true{{ if semverCompare ">=1.31.0-0" .Capabilities.KubeVersion.Version }}, recursiveReadOnly: IfPossible{{ end }}
{{- end }}

{{- define "nodeledger.capabilities" -}}
{{- if .Values.bpf.enabled }}[BPF, PERFMON{{ if .Values.bpf.sysAdmin }}, SYS_ADMIN{{ end }}]{{ end }}
{{- end }}

{{/* Takes a list: the chart's root, a ClusterRole and an account. */}}
{{- define "nodeledger.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ index . 1 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ index . 1 }}}
subjects:
  - {kind: ServiceAccount, name: {{ index . 2 }}, namespace: {{ (index . 0).Release.Namespace | quote }}}
{{- end }}
