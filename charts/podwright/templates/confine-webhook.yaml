{{- /* RBAC grants whole objects. These policies narrow the webhook's writes to the ones that it makes. */}}
{{- if .Values.confineAccounts }}
{{- $webhook := dict "root" . "account" "webhook" }}

{{- if not .Values.certManager.enabled }}
{{- $sameWebhooks := `variables.new.?webhooks.orValue([]).map(hook, hook.name) == variables.old.?webhooks.orValue([]).map(hook, hook.name)
  && variables.new.?webhooks.orValue([]).all(after, variables.old.webhooks.exists(before, before.name == after.name
  && [after, before].all(side, side.all(key, key == 'clientConfig' || after[?key] == before[?key])
  && side.clientConfig.all(key, key == 'caBundle' || after.clientConfig[?key] == before.clientConfig[?key]))))` }}
{{- include "podwright.confinement" (merge (dict
  "name" "registration"
  "rule" "apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], operations: [UPDATE]"
  "checks" (list
    (list (include "podwright.changesOnly" "webhooks") "may change only caBundle")
    (list $sameWebhooks "may change only caBundle"))) $webhook) }}

{{- include "podwright.confinement" (merge (dict
  "name" "certificate"
  "rule" "apiGroups: [''], resources: [secrets], operations: [UPDATE]"
  "checks" (list
    (list (include "podwright.changesOnly" "data") "may change only the data of its Secret"))) $webhook) }}
{{- end }}

{{- /* An Event about a node is evidence of a fault, and can get the node tainted. */}}
{{- include "podwright.confinement" (merge (dict
  "name" "events"
  "rule" "apiGroups: [events.k8s.io], resources: [events], operations: [CREATE, UPDATE]"
  "checks" (list
    (list "variables.new.?regarding.?kind.orValue('') != 'Node'" "may not write Events about nodes")
    (list "variables.new.?reportingController.orValue('') == 'podwright.dev/webhook'" "may write only its own Events"))) $webhook) }}
{{- end }}
