{{- /* Whoever may read a namespace's pods can read the hooks' text there anyway. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-hook-reader") }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- {apiGroups: [podwright.dev], resources: [namespacehooks], verbs: [get, list, watch]}
---
# A NamespaceHook runs in every pod of its namespace, with that pod's Secrets and account.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-hook-editor") }}
    {{- if .Values.hooks.namespaceAdmins }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
- {apiGroups: [podwright.dev], resources: [namespacehooks], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
{{- if .Values.hooks.onNodes }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-node-hooks") }}
rules:
- {apiGroups: [""], resources: [nodes, pods], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-node-hooks") }}
{{ include "podwright.binding" (list . "ClusterRole" "podwright-node-hooks" "webhook") }}
---
# The webhook writes the annotation when a pod is created or bound, and neither is an update. Unlike
# a webhook for every update of a pod, this holds while Podwright is down, and is in nobody's way.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "podwright.clusterMetadata" (list . "podwright-node-hooks") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiVersions: [v1], apiGroups: [""], resources: [pods, pods/status], operations: [UPDATE]}
  validations:
  - expression: "object.metadata.?annotations[?'podwright.dev/node-hooks'] == oldObject.metadata.?annotations[?'podwright.dev/node-hooks']"
    message: only Podwright may set or change the annotation podwright.dev/node-hooks. Leave it as it is
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "podwright.clusterMetadata" (list . "podwright-node-hooks") }}
spec:
  policyName: podwright-node-hooks
  validationActions: [Deny]
{{- end }}
