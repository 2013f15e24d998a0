{{- define "tu.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "tu.selector" -}}
app.kubernetes.io/name: terminal-universe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tu.labels" -}}
{{ include "tu.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "tu.metadata" -}}
name: {{ include "tu.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tu.labels" . | nindent 2 }}
{{- end }}

{{/* The name of an object in a watched namespace, where releases of one name from two namespaces may meet. */}}
{{- define "tu.watchedName" -}}
{{ include "tu.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "tu.namespaces" -}}
{{ .Values.watchNamespaces | default (list .Release.Namespace) | toJson }}
{{- end }}

{{- define "tu.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* config.yaml: the values as given, less those that only the chart reads, plus what a cluster implies. */}}
{{- define "tu.config" -}}
{{- $sandbox := deepCopy .Values.sandbox -}}
{{- $pod := $sandbox.pod | default dict -}}
{{- $_ := set $pod "imagePullSecrets" ($pod.imagePullSecrets | default .Values.imagePullSecrets) -}}
{{- $_ = set $sandbox "pod" $pod -}}
{{- $_ = set $sandbox "launcher" "pod" -}}
{{- $_ = set $sandbox "image" (coalesce $sandbox.image .Values.workspaceImage "ubuntu:24.04") -}}
{{- $_ = set $sandbox "runnerImage" (coalesce $sandbox.runnerImage .Values.workspaceImage (include "tu.image" .)) -}}
{{- $_ = set $sandbox "network" (omit $sandbox.network "egress" "blockedCidrs") -}}
{{- $json := set (pick .Values "models" "roles" "limits" "repositories") "sandbox" $sandbox | toPrettyJson -}}
{{- /* Helm's YAML and the operator's differ on unquoted words, hence JSON. 1e-7 is a number to the latter only as 1.0e-7. */ -}}
{{- regexReplaceAll `(?m)( -?\d)(e[-+]\d+,?)$` $json "${1}.0${2}" -}}
{{- end }}
