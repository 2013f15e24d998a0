{{- /* Helm never upgrades what is in a chart's crds/ folder, so the CRDs are templates. */ -}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
