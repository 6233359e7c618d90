{{- if .Values.networkPolicy.enabled }}
{{- if not .Values.networkPolicy.apiServer }}
{{- fail "networkPolicy.apiServer is empty, which would shut the API server out. List the addresses or the pods that its calls come from." }}
{{- end }}
{{- if .Values.webhook.hostNetwork }}
{{- fail "networkPolicy.enabled has no effect with webhook.hostNetwork, since no NetworkPolicy covers a node's own network. Turn one of them off." }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "podwright.metadata" (list . "podwright") }}
spec:
  podSelector:
    matchLabels:
      {{- include "podwright.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: https}]
    from: {{ toJson .Values.networkPolicy.apiServer }}
  - ports: [{port: health}]
{{- end }}
