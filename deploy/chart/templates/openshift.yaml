{{- if and .Values.openshift.enabled .Values.agent.enabled }}
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: nodeledger
users: ["system:serviceaccount:{{ .Release.Namespace }}:nodeledger"]
allowPrivilegeEscalation: {{ and .Values.bpf.enabled .Values.bpf.sysAdmin }}
allowedCapabilities: {{ include "nodeledger.capabilities" . | default "[]" }}
{{ include "nodeledger.constraints" . }}
{{- end }}
