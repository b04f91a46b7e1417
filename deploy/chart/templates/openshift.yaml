{{- if and .Values.openshift.enabled .Values.agent.enabled }}
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: nodeledger
users: ["system:serviceaccount:{{ .Release.Namespace }}:nodeledger"]
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: false
allowHostPID: false
allowHostPorts: false
allowPrivilegedContainer: false
allowPrivilegeEscalation: {{ and .Values.bpf.enabled .Values.bpf.sysAdmin }}
allowedCapabilities: {{ include "nodeledger.capabilities" . | default "[]" }}
readOnlyRootFilesystem: true
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
seccompProfiles: [runtime/default]
volumes: [configMap, emptyDir, hostPath, projected]
{{- end }}
