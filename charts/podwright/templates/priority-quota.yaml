{{- if hasPrefix "system-" .Values.priorityClassName }}
# Some clusters admit pods of a system priority class only where a quota covers them.
apiVersion: v1
kind: ResourceQuota
{{ include "podwright.metadata" (list . "podwright-critical-pods") }}
spec:
  hard: {pods: "100"}
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [{{ .Values.priorityClassName }}]}
{{- end }}
