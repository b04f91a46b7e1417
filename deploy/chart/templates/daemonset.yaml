{{- if .Values.agent.enabled }}
{{- $agent := dict "root" . "component" "agent" "own" .Values.agent }}
{{- $kubelet := .Values.kubelet }}
{{- $enforces := .Values.enforcement.cpu }}
{{- $caps := and $enforces (not .Values.enforcement.dryRun) }}
{{- $readOnly := include "nodeledger.readOnly" . }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodeledger
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "nodeledger.labels" "agent" | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "nodeledger.labels" "agent" | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: {{ toJson .Values.agent.maxUnavailable }}}
  template:
    metadata: {{- include "nodeledger.podMetadata" $agent | nindent 6 }}
    spec:
      serviceAccountName: nodeledger
      {{- include "nodeledger.placement" $agent | nindent 6 }}
      {{- if include "nodeledger.mayHaveCaps" . }}
      # An earlier pod may have died with caps in force, and this one's agent may lack the mounts to undo them.
      initContainers:
        - name: release
          args: [release, --root=/host, --best-effort]
          {{- include "nodeledger.releaseContainer" . | nindent 10 }}
      {{- end }}
      containers:
        - name: nodeledger
          {{- include "nodeledger.image" . | nindent 10 }}
          args:
            - --root=/host
            {{- include "nodeledger.servingArgs" $agent | nindent 12 }}
            {{- if include "nodeledger.usesConfigz" . }}
            - --kubelet-address=$(NODE_ADDRESS)
            - --kubelet-port={{ $kubelet.port }}
            {{- if not $kubelet.verifyTLS }}
            - --kubelet-insecure-tls
            {{- end }}
            {{- end }}
            {{- if not $kubelet.checkpoints }}
            - --no-checkpoints
            {{- end }}
            {{- if not .Values.bpf.enabled }}
            - --no-bpf
            {{- end }}
            {{- if not .Values.agent.topology }}
            - --no-topology
            {{- end }}
            {{- if .Values.agent.shadow }}
            - --shadow
            {{- end }}
            {{- if $enforces }}
            - --enforce=cpu
            {{- if not $caps }}
            - --dry-run
            {{- end }}
            {{- end }}
            {{- range .Values.agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: NODE_ADDRESS, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            {{- range .Values.agent.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- include "nodeledger.serving" $agent | nindent 10 }}
          {{- if $caps }}
          # This works even if the agent hangs.
          lifecycle: {preStop: {exec: {command: [/usr/bin/nodeledger, release, --root=/host, --config=/dev/null, --best-effort]}}}
          {{- end }}
          securityContext:
            runAsUser: 0 # only root may use the kubelet's socket
            allowPrivilegeEscalation: {{ and .Values.bpf.enabled .Values.bpf.sysAdmin }}
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]{{ with include "nodeledger.capabilities" . }}, add: {{ . }}{{ end }}}
            seccompProfile: {type: RuntimeDefault}
            {{- if .Values.openshift.enabled }}
            seLinuxOptions: {type: {{ quote .Values.openshift.seLinuxType }}}
            {{- end }}
          volumeMounts:
            - {name: devices, mountPath: /host/sys/devices/system, {{ $readOnly }}}
            {{- range $i, $controller := .Values.host.cgroupV1Controllers }}
            - {name: cgroups-{{ $i }}, mountPath: {{ printf "/host/sys/fs/cgroup/%s" $controller | quote }}, {{ $readOnly }}}
            {{- else }}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup{{ if not $caps }}, {{ $readOnly }}{{ end }}}
            {{- end }}
            {{- if $kubelet.checkpoints }}
            # Without propagation, the pod would pin other pods' volumes after the kubelet has unmounted them.
            - {name: kubelet, mountPath: /host/var/lib/kubelet, readOnly: true, mountPropagation: HostToContainer}
            {{- range $kubelet.hide }}
            - {name: nothing, mountPath: {{ printf "/host/var/lib/kubelet/%s" . | quote }}, readOnly: true}
            {{- end }}
            {{- else }}
            - {name: kubelet, mountPath: /host/var/lib/kubelet/pod-resources, {{ $readOnly }}}
            {{- end }}
            {{- if $enforces }}
            - {name: state, mountPath: /host/var/lib/nodeledger}
            {{- end }}
            {{- include "nodeledger.settingsMounts" . | trim | nindent 12 }}
      volumes:
        - {name: devices, hostPath: {path: /sys/devices/system, type: Directory}}
        {{- range $i, $controller := .Values.host.cgroupV1Controllers }}
        - {name: cgroups-{{ $i }}, hostPath: {path: {{ printf "/sys/fs/cgroup/%s" $controller | quote }}, type: Directory}}
        {{- else }}
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        {{- end }}
        # A folder, because the kubelet replaces its socket and its checkpoints.
        {{- if $kubelet.checkpoints }}
        - {name: kubelet, hostPath: {path: {{ quote $kubelet.rootDir }}, type: Directory}}
        # That folder also holds every pod's secrets. This covers them.
        - {name: nothing, emptyDir: {}}
        {{- else }}
        - {name: kubelet, hostPath: {path: {{ printf "%s/pod-resources" $kubelet.rootDir | quote }}, type: Directory}}
        {{- end }}
        {{- if or $enforces (include "nodeledger.mayHaveCaps" .) }}
        - {{ include "nodeledger.stateVolume" . }}
        {{- end }}
        {{- include "nodeledger.settingsVolumes" . | trim | nindent 8 }}
{{- end }}
