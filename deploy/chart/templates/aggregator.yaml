{{- if include "nodeledger.aggregates" . }}
{{- $aggregator := dict "root" . "component" "aggregator" "own" .Values.aggregator }}
{{- $enforcement := .Values.enforcement }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodeledger-aggregator
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "nodeledger.labels" "aggregator" | nindent 4 }}
spec:
  replicas: {{ .Values.aggregator.replicas }}
  selector:
    matchLabels: {{- include "nodeledger.labels" "aggregator" | nindent 6 }}
  template:
    metadata: {{- include "nodeledger.podMetadata" $aggregator | nindent 6 }}
    spec:
      serviceAccountName: nodeledger-aggregator
      {{- include "nodeledger.placement" $aggregator | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "nodeledger.labels" "aggregator" | nindent 14 }}
      containers:
        - name: aggregator
          {{- include "nodeledger.image" . | nindent 10 }}
          args:
            - aggregate
            {{- include "nodeledger.servingArgs" $aggregator | nindent 12 }}
            {{- range $kind := list "cpu" "inherited" }}
            {{- if get $enforcement $kind }}
            - --enforce={{ $kind }}
            {{- end }}
            {{- end }}
            {{- if and $enforcement.dryRun (or $enforcement.cpu $enforcement.inherited) }}
            - --dry-run
            {{- end }}
            {{- range .Values.aggregator.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.aggregator.extraEnv }}
          env: {{ toJson . }}
          {{- end }}
          {{- include "nodeledger.serving" $aggregator | nindent 10 }}
          {{- include "nodeledger.unprivileged" $aggregator | nindent 10 }}
      {{- if include "nodeledger.settingsMounts" . }}
          volumeMounts: {{- include "nodeledger.settingsMounts" . | trim | nindent 12 }}
      volumes: {{- include "nodeledger.settingsVolumes" . | trim | nindent 8 }}
      {{- end }}
{{- end }}
