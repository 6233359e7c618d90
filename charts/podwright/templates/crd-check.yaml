{{- /*
Helm does not upgrade CRDs, and an older one would drop the fields that it does not know. This renders
nothing. Without a cluster, as in `helm template`, every look-up is empty and nothing is checked.
*/}}
{{- $key := "podwright.dev/crd-revision" }}
{{- $stale := list }}
{{- $hasCluster := false }}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
{{- $wanted := ($.Files.Get $path | fromYaml).metadata }}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $wanted.name }}
{{- if $found }}{{ $hasCluster = true }}{{ end }}
{{- if lt (dig "metadata" "annotations" $key "0" $found | int) (get $wanted.annotations $key | int) }}
{{- $stale = append $stale $wanted.name }}
{{- end }}
{{- end }}
{{- if and $hasCluster $stale }}
{{- fail (printf "The cluster's CRDs are older than this release (%s), and Helm does not upgrade CRDs. Nothing was changed. Run this in the new release's folder, and then Helm again:\n\n  kubectl apply --server-side --force-conflicts --field-manager=helm -f charts/podwright/crds" (join ", " $stale)) }}
{{- end }}
