{{- $wanted := list }}
{{- if .Values.crds.own }}{{ $wanted = list "nodeusages" "nodestates" "quotausages" "clusterquotausages" "nodebudgets" "budgetrenewals" "usagetotals" "usagehistories" }}{{ end }}
{{- $topology := .Values.crds.topology }}
{{- if eq (toString $topology) "auto" }}
  {{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "noderesourcetopologies.topology.node.k8s.io" }}
  {{- $release := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $found }}
  {{- $namespace := dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $found }}
  {{- $topology = or (not $found) (and (eq $release .Release.Name) (eq $namespace .Release.Namespace)) }}
{{- end }}
{{- if $topology }}{{ $wanted = append $wanted "noderesourcetopologies" }}{{ end }}
{{- range $wanted }}
---
{{ $.Files.Get (printf "files/crds/%s.yaml" .) | fromYaml | merge (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
