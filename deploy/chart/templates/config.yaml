{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: nodeledger
  namespace: {{ $.Release.Namespace | quote }}
data:
  config.yaml: {{ toYaml . | quote }}
{{- end }}
