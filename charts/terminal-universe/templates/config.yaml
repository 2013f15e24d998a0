apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tu.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "tu.config" . | nindent 4 }}
