apiVersion: v1
kind: ConfigMap
{{ include "podwright.metadata" (list . "podwright-config") }}
data:
  registries.yaml: |
    {{- $registries := dict "registries" .Values.registries "onlyListed" .Values.onlyListedRegistries }}
    {{- with .Values.registryProxy }}{{ $_ := set $registries "proxy" . }}{{ end }}
    {{- $registries | toYaml | nindent 4 }}
  workload-kinds.yaml: |
    {{- dict "workloadKinds" .Values.workloadKinds | toYaml | nindent 4 }}
  {{- with .Values.webhook.clientCA }}
  client-ca.crt: {{ quote . }}
  {{- end }}
