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

{{/* `helm upgrade --reuse-values` brings no defaults for values that the earlier chart lacked, so they are given here. */}}
{{- define "nodeledger.tlsSecret" -}}
{{- .Values.metrics | default dict | dig "tlsSecret" "" }}
{{- end }}

{{- define "nodeledger.seLinuxOptions" -}}
{{- with .Values.host | dig "seLinuxType" "" | default (ternary .Values.openshift.seLinuxType "" .Values.openshift.enabled) -}}
seLinuxOptions: {type: {{ quote . }}}
{{- end }}
{{- end }}

{{/* Empty if the kubelet's folder is the usual one. */}}
{{- define "nodeledger.movedRoot" -}}
{{- $root := clean .Values.kubelet.rootDir }}
{{- if ne $root "/var/lib/kubelet" }}{{ $root }}{{ end }}
{{- end }}

{{/* The spec of a ResourceQuota that limits nothing, or empty. GKE admits a system priority class only under a quota for it. */}}
{{- define "nodeledger.priorityQuota" -}}
{{- $wanted := ternary .Values.priorityQuota "auto" (hasKey .Values "priorityQuota") | toString }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (contains "gke" .Capabilities.KubeVersion.Version)) -}}
hard: {pods: 1G}
scopeSelector:
  matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
{{- end }}
{{- end }}

{{/* Each of these is "true" or empty. */}}
{{- define "nodeledger.guardsMetrics" -}}
{{- if .Values.metrics | default dict | dig "auth" true }}true
{{- else if include "nodeledger.tlsSecret" . }}{{ fail "metrics.tlsSecret needs metrics.auth" }}
{{- end }}
{{- end }}

{{- define "nodeledger.mayHaveCaps" -}}
{{- if and .Values.agent.enabled (not .Values.host.cgroupV1Controllers) }}true{{ end }}
{{- end }}

{{- define "nodeledger.needsProxy" -}}
{{- if semverCompare "<1.33.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{- define "nodeledger.usesConfigz" -}}
{{- $kubelet := .Values.kubelet }}
{{- $allowed := or $kubelet.allowNodesProxy (not (include "nodeledger.needsProxy" .)) }}
{{- $files := or $kubelet.checkpoints $kubelet.configFiles $kubelet.configFolders }}
{{- $wanted := or (eq $kubelet.configFrom "configz") (and (eq $kubelet.configFrom "auto") (or $allowed (not $files))) }}
{{- if and $wanted (not $allowed) }}
{{- fail "before Kubernetes 1.33, /configz needs kubelet.allowNodesProxy=true; or read the file, with kubelet.checkpoints=true" }}
{{- else if and (not $wanted) (not $files) }}
{{- fail "kubelet.configFrom=file needs the kubelet's folder, which kubelet.checkpoints=false leaves out" }}
{{- else if $wanted }}true{{ end }}
{{- end }}

{{/* A kubelet may be three versions older than the server. */}}
{{- define "nodeledger.mayReadFiles" -}}
{{- $all := or .Values.kubelet.allowNodesProxy (semverCompare ">=1.36.0-0" .Capabilities.KubeVersion.Version) }}
{{- if not (and $all (include "nodeledger.usesConfigz" .)) }}true{{ end }}
{{- end }}

{{- define "nodeledger.aggregates" -}}
{{- if and .Values.aggregator.enabled (not .Values.agent.shadow) }}true
{{- else if or .Values.enforcement.cpu .Values.enforcement.inherited }}
{{- fail "enforcement needs the aggregator, and so neither aggregator.enabled=false nor agent.shadow=true" }}
{{- end }}
{{- end }}

{{/* The next five take a dict of the chart's root, a component and that component's values. */}}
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

{{- define "nodeledger.servingArgs" -}}
- --listen=:{{ .own.port }}
{{- if include "nodeledger.guardsMetrics" .root }}
- --metrics-auth
{{- end }}
{{- if include "nodeledger.tlsSecret" .root }}
- --tls-cert-file=/etc/nodeledger-tls/tls.crt
- --tls-key-file=/etc/nodeledger-tls/tls.key
{{- end }}
{{- end }}

{{- define "nodeledger.serving" -}}
{{- $scheme := include "nodeledger.scheme" .root -}}
ports: [{name: {{ $scheme }}, containerPort: {{ .own.port }}}]
livenessProbe: {httpGet: {path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }}}, periodSeconds: 30, timeoutSeconds: 5}
readinessProbe: {httpGet: {path: /readyz, port: {{ $scheme }}, scheme: {{ upper $scheme }}}, timeoutSeconds: 5}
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

{{/* From here on, each template takes the chart's root, unless its comment says otherwise. */}}

{{/* The scheme is also the name of the port. */}}
{{- define "nodeledger.scheme" -}}
{{- if include "nodeledger.guardsMetrics" . }}https{{ else }}http{{ end }}
{{- end }}

{{/* Items of volumeMounts and of volumes, for both agent and aggregator. */}}
{{- define "nodeledger.settingsMounts" -}}
{{- if .Values.config }}
- {name: config, mountPath: /etc/nodeledger, readOnly: true}
{{- end }}
{{- if include "nodeledger.tlsSecret" . }}
- {name: tls, mountPath: /etc/nodeledger-tls, readOnly: true}
{{- end }}
{{- end }}

{{- define "nodeledger.settingsVolumes" -}}
{{- if .Values.config }}
- {name: config, configMap: {name: nodeledger}}
{{- end }}
{{- with include "nodeledger.tlsSecret" . }}
- {name: tls, secret: {secretName: {{ quote . }}}}
{{- end }}
{{- end }}

{{/* Rules for a role whose pods check scrapers' tokens. */}}
{{- define "nodeledger.reviewRules" -}}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{/* A container that undoes caps, without its name and args. It needs the volumes cgroups and state. */}}
{{- define "nodeledger.releaseContainer" -}}
{{ include "nodeledger.image" . }}
resources: {{ toJson .Values.agent.resources }}
securityContext:
  runAsUser: 0
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
  {{- with include "nodeledger.seLinuxOptions" . }}
  {{ . }}
  {{- end }}
volumeMounts:
  - {name: cgroups, mountPath: /host/sys/fs/cgroup}
  - {name: state, mountPath: /host/var/lib/nodeledger}
{{- end }}

{{- define "nodeledger.stateVolume" -}}
{name: state, hostPath: {path: {{ quote .Values.enforcement.stateDir }}, type: DirectoryOrCreate}}
{{- end }}

{{/* What a SecurityContextConstraints must allow for pods with host paths. */}}
{{- define "nodeledger.constraints" -}}
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: false
allowHostPID: false
allowHostPorts: false
allowPrivilegedContainer: false
readOnlyRootFilesystem: true
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
seccompProfiles: [runtime/default]
volumes: [configMap, emptyDir, hostPath, projected, secret]
{{- end }}

{{/* The members that make a host mount read-only. */}}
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
