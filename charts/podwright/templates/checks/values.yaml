{{- /*
`helm upgrade --reuse-values` leaves out every value that is newer than the installed chart, and a
missing switch would read as off. This renders nothing. Helm renders a subfolder first, so this
message comes before another template's error.
*/}}
{{- $missing := list }}
{{- range $path := list "azureWorkloadIdentity" "confineAccounts" "hooks.namespaceAdmins" "nodeHealth.enabled" "nodeHealth.taint" "nodeWarmup.waitingJobs" "webhook.healthPort" "webhook.port" }}
{{- $value := $.Values }}
{{- range splitList "." $path }}{{ $value = index ($value | default dict) . }}{{ end }}
{{- if kindIs "invalid" $value }}{{ $missing = append $missing $path }}{{ end }}
{{- end }}
{{- with $missing }}
{{- fail (printf "These values are missing or null: %s. Nothing was changed. To upgrade from an older version, use --reset-then-reuse-values in place of --reuse-values, which ignores this chart's defaults." (join ", " .)) }}
{{- end }}
