{{- if .Values.agent.enabled }}
{{- $agent := dict "root" . "component" "agent" "own" .Values.agent }}
{{- $kubelet := .Values.kubelet }}
{{- $enforces := .Values.enforcement.cpu }}
{{- $caps := and $enforces (not .Values.enforcement.dryRun) }}
{{- $interrupts := dig "interrupts" true .Values.host }}
{{- $moved := include "nodeledger.movedRoot" . }}
{{- $root := printf "/host%s" (clean $kubelet.rootDir) }}
{{- $makesPki := and $moved $kubelet.checkpoints (has "pki" $kubelet.hide) }}
{{- $folders := and (include "nodeledger.mayReadFiles" .) $kubelet.configFolders | default list }}
{{- $configPaths := concat $folders (and (include "nodeledger.mayReadFiles" .) $kubelet.configFiles | default list) }}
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
            {{- if .Values.agent.numatopology }}
            - --numatopology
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
            # Not arguments, so that commands in this pod have them too. A container's own sysfs shows the PCI devices,
            # and its own procfs has the host's counters.
            - {name: NODELEDGER_PCI_SYSFS, value: /sys}
            - {name: NODELEDGER_PROCFS, value: /proc}
            {{- if $interrupts }}
            - {name: NODELEDGER_INTERRUPTS_FILE, value: /host/interrupts}
            {{- end }}
            {{- if $moved }}
            - {name: NODELEDGER_PODRESOURCES_SOCKET, value: {{ printf "%s/pod-resources/kubelet.sock" $root | quote }}}
            - {name: NODELEDGER_KUBELET_STATE_DIR, value: {{ quote $root }}}
            {{- end }}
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
            {{- with include "nodeledger.seLinuxOptions" . }}
            {{ . }}
            {{- end }}
          volumeMounts:
            - {name: devices, mountPath: /host/sys/devices/system, {{ $readOnly }}}
            {{- if $interrupts }}
            - {name: interrupts, mountPath: /host/interrupts, readOnly: true}
            {{- end }}
            {{- range $i, $controller := .Values.host.cgroupV1Controllers }}
            - {name: cgroups-{{ $i }}, mountPath: {{ printf "/host/sys/fs/cgroup/%s" $controller | quote }}, {{ $readOnly }}}
            {{- else }}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup{{ if not $caps }}, {{ $readOnly }}{{ end }}}
            {{- end }}
            {{- if $kubelet.checkpoints }}
            # Without propagation, the pod would pin other pods' volumes after the kubelet has unmounted them.
            - {name: kubelet, mountPath: {{ quote $root }}, readOnly: true, mountPropagation: HostToContainer}
            {{- range $kubelet.hide }}
            - {name: nothing, mountPath: {{ printf "%s/%s" $root . | quote }}, readOnly: true}
            {{- end }}
            {{- if $moved }}
            - {name: device-plugins, mountPath: /host/var/lib/kubelet/device-plugins, {{ $readOnly }}}
            {{- end }}
            {{- if $makesPki }}
            - {name: in-pki, mountPath: /empty, readOnly: true}
            {{- end }}
            {{- else }}
            - {name: kubelet, mountPath: {{ printf "%s/pod-resources" $root | quote }}, {{ $readOnly }}}
            {{- end }}
            {{- range $i, $path := $configPaths }}
            - {name: kubelet-config-{{ $i }}, mountPath: {{ printf "/host%s" $path | quote }}, {{ $readOnly }}}
            {{- end }}
            {{- if $enforces }}
            - {name: state, mountPath: /host/var/lib/nodeledger}
            {{- end }}
            {{- include "nodeledger.settingsMounts" . | trim | nindent 12 }}
      volumes:
        - {name: devices, hostPath: {path: /sys/devices/system, type: Directory}}
        {{- if $interrupts }}
        # Container runtimes mask this one file of a container's own procfs.
        - {name: interrupts, hostPath: {path: /proc/interrupts, type: File}}
        {{- end }}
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
        {{- if $moved }}
        # The kubelet keeps the devices' checkpoint here, wherever its root is.
        - {name: device-plugins, hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}}
        {{- end }}
        {{- if $makesPki }}
        # The kubelet's keys may or may not have moved with it. Only a folder that exists can be covered, so make one.
        - {name: in-pki, hostPath: {path: {{ printf "%s/pki/nodeledger" $moved | quote }}, type: DirectoryOrCreate}}
        {{- end }}
        {{- else }}
        - {name: kubelet, hostPath: {path: {{ printf "%s/pod-resources" $kubelet.rootDir | quote }}, type: Directory}}
        {{- end }}
        {{- range $i, $path := $configPaths }}
        - {name: kubelet-config-{{ $i }}, hostPath: {path: {{ quote $path }}, type: {{ ternary "Directory" "File" (lt $i (len $folders)) }}}}
        {{- end }}
        {{- if or $enforces (include "nodeledger.mayHaveCaps" .) }}
        - {{ include "nodeledger.stateVolume" . }}
        {{- end }}
        {{- include "nodeledger.settingsVolumes" . | trim | nindent 8 }}
{{- end }}
