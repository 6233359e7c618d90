{{/* A cluster has one Podwright, so its objects have fixed names. */}}

{{- define "podwright.labels" -}}
app.kubernetes.io/name: podwright
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "podwright.selector" -}}
app.kubernetes.io/name: podwright
app.kubernetes.io/component: webhook
{{- end }}

{{/* The metadata of a namespaced object. Takes (list $ name). */}}
{{- define "podwright.metadata" -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace | quote }}
  labels:
    {{- include "podwright.labels" (index . 0) | nindent 4 }}
{{- end }}

{{- define "podwright.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The metadata of a cluster-scoped object. Takes (list $ name). */}}
{{- define "podwright.clusterMetadata" -}}
metadata:
  name: {{ index . 1 }}
  labels:
    {{- include "podwright.labels" (index . 0) | nindent 4 }}
{{- end }}

{{/* A namespace that users may store things in, so an uninstall leaves it. Takes (list $ name podSecurityLevel). */}}
{{- define "podwright.keptNamespace" -}}
apiVersion: v1
kind: Namespace
{{ include "podwright.clusterMetadata" (list (index . 0) (index . 1)) }}
    pod-security.kubernetes.io/enforce: {{ index . 2 }}
  annotations:
    helm.sh/resource-policy: keep
{{- end }}

{{/*
A list of names, with commas between, or "*" for all. An empty list is refused, since a list whose
last item was removed must not allow everything. Takes (list field list remedy).
*/}}
{{- define "podwright.namesOrAll" -}}
{{- $names := index . 1 }}
{{- if $names }}
{{- ternary "*" ($names | uniq | join ",") (has "*" $names) }}
{{- else }}
{{- fail (printf "%s is empty. List the names, or write [\"*\"] for all. %s" (first .) (last .)) }}
{{- end }}
{{- end }}

{{/* As JSON. */}}
{{- define "podwright.startupTaints" -}}
{{ .Values.nodeWarmup.startupTaints | default list | uniq | toJson }}
{{- end }}

{{- define "podwright.pullSecretNamespaces" -}}
{{- if .Values.pullSecrets.enabled }}
{{- include "podwright.namesOrAll" (list "pullSecrets.namespaces" .Values.pullSecrets.namespaces "For none, set pullSecrets.enabled=false.") }}
{{- end }}
{{- end }}

{{/* Binds a role to an account. Takes (list $ roleKind roleName component). */}}
{{- define "podwright.binding" -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ index . 2 }}}
subjects:
- {kind: ServiceAccount, name: podwright-{{ index . 3 }}, namespace: {{ (index . 0).Release.Namespace | quote }}}
{{- end }}

{{/* What the containers of the webhook and the controller have in common. */}}
{{- define "podwright.container" -}}
image: {{ include "podwright.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
- name: HELPER_IMAGE
  value: {{ include "podwright.image" . | quote }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
startupProbe:
  httpGet: {path: /healthz, port: health}
  periodSeconds: 1
  failureThreshold: 120
readinessProbe:
  httpGet: {path: /readyz, port: health}
  periodSeconds: 2
  timeoutSeconds: 3
livenessProbe:
  httpGet: {path: /healthz, port: health}
  timeoutSeconds: 5
  failureThreshold: 6
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
- {name: config, mountPath: /etc/podwright/config, readOnly: true}
{{- if .Values.registryFilesSecret }}
- {name: files, mountPath: /etc/podwright/files, readOnly: true}
{{- end }}
{{- with .Values.extraVolumeMounts }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "podwright.serviceAccount" -}}
{{- $ := index . 0 }}
{{- $annotations := deepCopy ($.Values.serviceAccountAnnotations | default dict) }}
{{- with $.Values.azureWorkloadIdentity.clientId }}
{{- $_ := set $annotations "azure.workload.identity/client-id" . }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
{{ include "podwright.metadata" (list $ (printf "podwright-%s" (index . 1))) }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "podwright.commonArgs" -}}
- --helper-image=$(HELPER_IMAGE)
- --registries=/etc/podwright/config/registries.yaml
- --workload-kinds=/etc/podwright/config/workload-kinds.yaml
- --max-size={{ .Values.bundles.maxSize }}
- --max-files={{ int .Values.bundles.maxFiles }}
{{- if .Values.hooks.onNodes }}
- --hooks-on-nodes
{{- end }}
{{- end }}

{{/* What their pods have in common. Takes (list $ component). */}}
{{- define "podwright.pod" -}}
{{- $ := index . 0 }}
{{- $selector := dict "app.kubernetes.io/name" "podwright" "app.kubernetes.io/component" (index . 1) }}
{{- $labels := merge (dict) $selector $.Values.podLabels }}
{{- $settings := list $.Values.registries $.Values.onlyListedRegistries $.Values.registryProxy $.Values.workloadKinds $.Values.webhook.clientCA $.Values.serviceAccountAnnotations }}
{{- with $.Values.azureWorkloadIdentity.clientId }}
{{- $_ := set $labels "azure.workload.identity/use" "true" }}
{{- $settings = append $settings . }}
{{- end -}}
selector:
  matchLabels:
    {{- toYaml $selector | nindent 4 }}
template:
  metadata:
    labels:
      {{- toYaml $labels | nindent 6 }}
    annotations:
      {{- merge (dict "checksum/config" (toJson $settings | sha256sum)) $.Values.podAnnotations | toYaml | nindent 6 }}
  spec:
    serviceAccountName: podwright-{{ index . 1 }}
    enableServiceLinks: false
    securityContext:
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
    topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      # Otherwise a rollout counts the old pods, and can leave all the new ones on one node.
      matchLabelKeys: [pod-template-hash]
      labelSelector:
        matchLabels:
          {{- toYaml $selector | nindent 10 }}
    {{- with $.Values.image.pullSecrets }}
    imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
    {{- end }}
    {{- $tolerations := $.Values.tolerations | default list }}
    {{- range $key := without (append (include "podwright.startupTaints" $ | fromJsonArray) $.Values.nodeHealth.taint) "podwright.dev/unhealthy" }}
    {{- $tolerations = append $tolerations (dict "key" $key "operator" "Exists") }}
    {{- end }}
    {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
    {{- with ternary $tolerations (get $.Values $field) (eq $field "tolerations") }}
    {{- dict $field . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with $.Values.extraInitContainers }}
    initContainers:
    {{- toYaml . | nindent 4 }}
    {{- end }}
    volumes:
    {{- with $.Values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    - {name: config, configMap: {name: podwright-config}}
    {{- with $.Values.registryFilesSecret }}
    - {name: files, secret: {secretName: {{ quote . }}}}
    {{- end }}
{{- end }}

{{/* Rules for workload kinds other than Pod. Takes (list $ "builtIn"|"operated" field values). */}}
{{- define "podwright.workloadRules" -}}
{{- $ := index . 0 }}
{{- $field := index . 2 }}
{{- $values := index . 3 }}
{{- $groups := get ($.Files.Get "kinds.yaml" | fromYaml) (index . 1) }}
{{- if eq (index . 1) "operated" }}
{{- range $.Values.workloadKinds }}
{{- $group := dir .apiVersion }}
{{- $_ := set $groups $group (append (get $groups $group | default list) .plural | uniq) }}
{{- end }}
{{- end }}
{{- range $group, $resources := $groups }}
- {apiGroups: [{{ quote $group }}], {{ if eq $field "operations" }}apiVersions: ["*"], {{ end }}resources: {{ toJson $resources }}, {{ $field }}: {{ $values }}}
{{- end }}
{{- end }}

{{/* The policy kinds' resources, each with a suffix. Takes (list $ suffix). */}}
{{- define "podwright.policyResources" -}}
{{- $suffix := index . 1 -}}
[{{ join (printf "%s, " $suffix) ((index . 0).Files.Get "kinds.yaml" | fromYaml).policies }}{{ $suffix }}]
{{- end }}

{{- define "podwright.configurationMetadata" -}}
{{ include "podwright.clusterMetadata" (list . "podwright") }}
  annotations:
    # AKS would otherwise edit the selectors, so that a namespace's label could turn every policy off.
    admissions.enforcer/disabled: "true"
    {{- with include "podwright.exemptPrefixes" . }}
    podwright.dev/exempt-prefixes: {{ quote . }}
    {{- end }}
  {{- if .Values.certManager.enabled }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/podwright-serving
  {{- end }}
{{- end }}

{{/*
What every webhook has. Takes (list $ path), and optionally a timeout. There is no caBundle: it has one owner, Podwright or
cert-manager, and an upgrade must not reset it.
*/}}
{{- define "podwright.webhookClient" -}}
admissionReviewVersions: [v1]
sideEffects: NoneOnDryRun
timeoutSeconds: {{ if eq (len .) 3 }}{{ last . }}{{ else }}{{ (index . 0).Values.webhook.timeoutSeconds }}{{ end }}
clientConfig:
  service: {name: podwright, namespace: {{ (index . 0).Release.Namespace | quote }}, path: {{ index . 1 }}}
{{- end }}

{{/* It is spelled out, so that an upgrade replaces a selector that someone else has written. */}}
{{- define "podwright.everyNamespace" -}}
namespaceSelector:
  matchExpressions: [{key: kubernetes.io/metadata.name, operator: Exists}]
{{- end }}

{{/* With commas between. */}}
{{- define "podwright.exemptPrefixes" -}}
{{- $prefixes := list }}
{{- range .Values.webhook.exemptNamespaces }}
{{- if hasSuffix "*" . }}{{ $prefixes = append $prefixes (trimSuffix "*" .) }}{{ end }}
{{- end }}
{{- join "," $prefixes }}
{{- end }}

{{/* The namespaces that reach a webhook. More match conditions must follow it. */}}
{{- define "podwright.namespaceFilter" -}}
{{- $exempt := list }}
{{- range .Values.webhook.exemptNamespaces }}
{{- if not (hasSuffix "*" .) }}{{ $exempt = append $exempt . }}{{ end }}
{{- end }}
{{- $exempt = concat $exempt (list .Release.Namespace "podwright-prepull" "podwright-node-health") }}
{{- if .Values.certManager.enabled }}{{ $exempt = append $exempt .Values.certManager.namespace }}{{ end -}}
namespaceSelector:
  matchExpressions:
  - key: kubernetes.io/metadata.name
    operator: NotIn
    values: {{ $exempt | uniq | toJson }}
matchConditions:
{{- with include "podwright.exemptPrefixes" . }}
- name: not-an-exempt-prefix
  expression: >-
    !{{ splitList "," . | toJson }}.exists(prefix, request.?namespace.orValue('').startsWith(prefix))
{{- end }}
{{- end }}

{{/*
Which new workloads reach a webhook. Add no match condition: to evaluate even the simplest, the API
server converts the whole object, which slows the creation of every pod.
*/}}
{{- define "podwright.creationFilter" -}}
failurePolicy: {{ .Values.webhook.failurePolicy }}
{{ include "podwright.namespaceFilter" . | trimSuffix "\nmatchConditions:" }}
{{- end }}

{{/* Which workloads reach a webhook. What does not reach it passes even while Podwright is down. */}}
{{- define "podwright.workloadFilter" -}}
failurePolicy: {{ .Values.webhook.failurePolicy }}
{{ include "podwright.namespaceFilter" . }}
- name: new-or-changes-what-runs
  expression: >-
    request.operation == 'CREATE' || (request.kind.kind == 'Pod'
    ? ['containers', 'initContainers', 'ephemeralContainers', 'volumes', 'resources'].exists(field,
    object.spec[?field] != oldObject.spec[?field])
    || oldObject.spec.?tolerations.orValue([]).exists(kept, !(kept in object.spec.?tolerations.orValue([])))
    : request.kind.group == 'batch' && request.kind.kind == 'CronJob'
    ? object.spec.jobTemplate.spec.template != oldObject.spec.jobTemplate.spec.template
    : request.kind.group in ['', 'apps', 'batch']
    ? object.spec.?template != oldObject.spec.?template
    : object.?spec.?runtimeEnvYAML != oldObject.?spec.?runtimeEnvYAML)
    || (request.kind.kind != 'Pod' && [object, oldObject].exists(version,
    version.metadata.?annotations.orValue({}).exists(key, key.startsWith('podwright.dev/')
    && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])))
{{- end }}
