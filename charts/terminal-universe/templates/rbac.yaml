apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tu.metadata" . | nindent 2 }}
{{- range include "tu.namespaces" . | fromJsonArray }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "tu.watchedName" $ }}
  namespace: {{ quote . }}
  labels:
    {{- include "tu.labels" $ | nindent 4 }}
rules:
  - apiGroups: [terminaluniverse.dev]
    resources: [environments]
    verbs: [get, list, watch]
  - apiGroups: [terminaluniverse.dev]
    resources: [synthesistasks, rollouts, verifications]
    verbs: [get, list, watch, create]
  - apiGroups: [terminaluniverse.dev]
    resources: [environments/status, synthesistasks/status, rollouts/status, verifications/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  # A WebSocket opens with GET, and newer API servers ask for create as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "tu.watchedName" $ }}
  namespace: {{ quote . }}
  labels:
    {{- include "tu.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "tu.watchedName" $ }}
subjects:
  - kind: ServiceAccount
    name: {{ include "tu.name" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
