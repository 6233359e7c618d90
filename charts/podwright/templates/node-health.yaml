# Holds the Jobs that test nodes, and the node agents' reports. The webhook leaves it alone, and an
# Event here can taint a node, so give no one else the right to write in it.
{{ include "podwright.keptNamespace" (list . "podwright-node-health" .Values.nodeHealth.podSecurity) }}
{{- if .Values.nodeHealth.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-node-health") }}
rules:
- {apiGroups: [podwright.dev], resources: [nodehealthpolicies], verbs: [get, list, watch]}
- {apiGroups: [podwright.dev], resources: [nodehealthpolicies/status], verbs: [patch]}
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-node-health") }}
{{ include "podwright.binding" (list . "ClusterRole" "podwright-node-health" "controller") }}
{{- if .Values.nodeHealth.evict }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-evict") }}
rules:
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
{{- /* To find the workload that is told. The scan's role has the operators' kinds. */}}
{{- include "podwright.workloadRules" (list . "builtIn" "verbs" "[get]") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-evict") }}
{{ include "podwright.binding" (list . "ClusterRole" "podwright-evict" "controller") }}
{{- end }}
{{- range $namespace := list "podwright-node-health" .Values.nodeHealth.problemDetectorNamespace | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podwright-node-health
  namespace: {{ quote $namespace }}
  labels:
    {{- include "podwright.labels" $ | nindent 4 }}
rules:
- {apiGroups: [""], resources: [events], verbs: [list, watch]}
{{- if eq $namespace "podwright-node-health" }}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podwright-node-health
  namespace: {{ quote $namespace }}
  labels:
    {{- include "podwright.labels" $ | nindent 4 }}
{{ include "podwright.binding" (list $ "Role" "podwright-node-health" "controller") }}
{{- end }}
---
# Logs may hold secrets, so this is bound only where a namespace has opted in.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-log-reader") }}
rules:
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
{{- range .Values.nodeHealth.podLogNamespaces | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if eq . "*" }}ClusterRoleBinding{{ else }}RoleBinding{{ end }}
metadata:
  name: podwright-pod-logs
  {{- if ne . "*" }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "podwright.labels" $ | nindent 4 }}
{{ include "podwright.binding" (list $ "ClusterRole" "podwright-log-reader" "controller") }}
{{- end }}
{{- end }}
