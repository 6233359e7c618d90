{{- /* Whoever may read a namespace's Events may read its denial history too. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-history-reader") }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- {apiGroups: [podwright.dev], resources: [denialhistories], verbs: [get, list, watch]}
{{- /* A tenant's Role may grant everything in a namespace. Only rights in all namespaces pass this. */}}
{{- if .Values.confineAccounts }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "podwright.clusterMetadata" (list . "podwright-denial-history") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Exact
    resourceRules:
    - {apiVersions: ["*"], apiGroups: [podwright.dev], resources: [denialhistories], operations: [CREATE, UPDATE, DELETE]}
  validations:
  - expression: "authorizer.group('podwright.dev').resource('denialhistories').check(request.operation == 'DELETE' ? 'delete' : 'patch').allowed()"
    message: only Podwright and the cluster's administrators may change a denial history
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "podwright.clusterMetadata" (list . "podwright-denial-history") }}
spec:
  policyName: podwright-denial-history
  validationActions: [Deny]
{{- end }}
