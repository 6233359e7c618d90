{{- if .Values.pullSecrets.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-pull-secrets") }}
rules:
- {apiGroups: [""], resources: [secrets, serviceaccounts], verbs: [get]}
{{- range include "podwright.pullSecretNamespaces" . | splitList "," }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if ne . "*" }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: podwright-pull-secrets
  {{- if ne . "*" }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "podwright.labels" $ | nindent 4 }}
{{ include "podwright.binding" (list $ "ClusterRole" "podwright-pull-secrets" "webhook") }}
{{- end }}
{{- end }}
