{{- if .Values.proxy.enabled }}
apiVersion: apps/v1
kind: Deployment
{{ include "podwright.metadata" (list . "podwright-proxy") }}
spec:
  replicas: {{ .Values.proxy.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  {{- include "podwright.pod" (list . "proxy") | nindent 2 }}
      - name: tls
        secret:
          secretName: {{ required "proxy.tlsSecret: is required with proxy.enabled. Name a Secret of type kubernetes.io/tls in the release's namespace." .Values.proxy.tlsSecret | quote }}
      {{- with .Values.proxy.policiesConfigMap }}
      - {name: policies, configMap: {name: {{ quote . }}}}
      {{- end }}
      containers:
      - name: proxy
        args:
        - proxy
        - --shared
        - --tls-cert=/etc/podwright/tls/tls.crt
        - --tls-key=/etc/podwright/tls/tls.key
        {{- if .Values.proxy.policiesConfigMap }}
        - --policies=/etc/podwright/policies
        {{- end }}
        {{- include "podwright.commonArgs" . | nindent 8 }}
        ports:
        - {name: https, containerPort: 8443}
        - {name: health, containerPort: 8080}
        resources:
          {{- toYaml .Values.proxy.resources | nindent 10 }}
        {{- include "podwright.container" . | nindent 8 }}
        - {name: tls, mountPath: /etc/podwright/tls, readOnly: true}
        {{- if .Values.proxy.policiesConfigMap }}
        - {name: policies, mountPath: /etc/podwright/policies, readOnly: true}
        {{- end }}
---
# Without the health port, since this Service may be open to other networks.
apiVersion: v1
kind: Service
{{ include "podwright.metadata" (list . "podwright-proxy") }}
  {{- with .Values.proxy.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.proxy.service.type }}
  selector: {app.kubernetes.io/name: podwright, app.kubernetes.io/component: proxy}
  ports:
  - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "podwright.metadata" (list . "podwright-proxy") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: podwright, app.kubernetes.io/component: proxy}
---
{{ include "podwright.serviceAccount" (list . "proxy") }}
{{- if not .Values.proxy.policiesConfigMap }}
---
# Its only right. Everything that it does for a caller, it does with the caller's token.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "podwright.clusterMetadata" (list . "podwright-proxy") }}
rules:
- {apiGroups: [podwright.dev], resources: {{ include "podwright.policyResources" (list . "") }}, verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "podwright.clusterMetadata" (list . "podwright-proxy") }}
{{ include "podwright.binding" (list . "ClusterRole" "podwright-proxy" "proxy") }}
{{- end }}
{{- end }}
