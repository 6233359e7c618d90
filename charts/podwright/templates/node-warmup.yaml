{{- $startupTaints := include "podwright.startupTaints" . | fromJsonArray }}
{{- if and $startupTaints (not .Values.nodeHealth.enabled) }}
{{- fail "nodeWarmup.startupTaints: the controller may not change nodes while nodeHealth.enabled is false. Turn that on, or list no taint." }}
{{- end }}
{{- if or (has .Values.nodeHealth.taint $startupTaints) (has "podwright.dev/unhealthy" $startupTaints) }}
{{- fail "nodeWarmup.startupTaints: lists the taint of faulty nodes. Give new nodes another." }}
{{- end }}
{{- if .Values.nodeWarmup.waitingJobs }}
# Any pod can run an image that is on its node. So never give this account a pull secret.
apiVersion: v1
kind: ServiceAccount
{{ include "podwright.clusterMetadata" (list . "podwright-waiting-jobs") }}
  namespace: podwright-prepull
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "podwright.clusterMetadata" (list . "podwright-waiting-jobs") }}
  namespace: podwright-prepull
rules:
- {apiGroups: [""], resources: [pods], verbs: [create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-waiting-jobs") }}
  namespace: podwright-prepull
{{ include "podwright.binding" (list . "Role" "podwright-waiting-jobs" "controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-waiting-jobs") }}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, watch]}
{{- include "podwright.workloadRules" (list . "operated" "verbs" "[watch]") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-waiting-jobs") }}
{{ include "podwright.binding" (list . "ClusterRole" "podwright-waiting-jobs" "controller") }}
{{- end }}
