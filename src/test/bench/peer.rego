# What policies/starter does to a pod, for OPA. The benchmark holds it to the very pod that Podwright
# makes, and to changing nothing when it sees that pod again. It does not check that names and
# fields are well formed, and writes no log.
package peer

pod := input.request.object

own := "podwright-init"

start := ["/podwright/bin/bash", "-p", "/podwright/start.sh"]

script := `echo "podwright: starting $$PODWRIGHT_TASK_TYPE $$PODWRIGHT_NAMESPACE/$$PODWRIGHT_POD_NAME"
`

# Every spelling of an image is one image.
canonical(image) := concat("/", ["docker.io/library", image]) if {
	not contains(image, "/")
} else := concat("/", ["docker.io", image]) if {
	not regex.match(`^(localhost|[^/]*[.:][^/]*)/`, image)
} else := regex.replace(regex.replace(image, `^(index|registry-1)\.docker\.io/`, "docker.io/"), `^docker\.io/([^/]+)$`, "docker.io/library/$1")

rewritten(image) := concat("", ["mcr.microsoft.com/mirror/docker/library/", trim_prefix(name, "docker.io/library/")]) if {
	name := canonical(image)
	startswith(name, "docker.io/library/")
} else := image

images := array.concat(
	[{"path": sprintf("/spec/%s/%d/image", [list, i]), "name": c.name, "submitted": c.image, "admitted": rewritten(c.image)} |
		some list in ["initContainers", "containers", "ephemeralContainers"]
		some i, c in pod.spec[list]
		c.name != own
	],
	[{"path": sprintf("/spec/volumes/%d/image/reference", [i]), "name": concat("/", ["volume", v.name]), "submitted": v.image.reference, "admitted": rewritten(v.image.reference)} |
		some i, v in pod.spec.volumes
	],
)

moved := [image | some image in images; image.admitted != image.submitted]

refusals := [sprintf("%s is not from an allowed source", [image.admitted]) |
	some image in images
	not startswith(image.admitted, "mcr.microsoft.com/")
]

# Whatever a submitter or an earlier review put under Podwright's name is replaced.
put(parent, path, field, item) := {"op": "replace", "path": sprintf("%s/%s/%d", [path, field, i]), "value": item} if {
	some i
	parent[field][i].name == own
} else := {"op": "add", "path": concat("/", [path, field, "-"]), "value": item} if {
	parent[field]
} else := {"op": "add", "path": concat("/", [path, field]), "value": [item]}

own_command(c) := array.slice(c.command, 4, count(c.command)) if {
	array.slice(c.command, 0, 3) == start
} else := c.command

wrappers := [operation |
	some i, c in pod.spec.containers
	path := sprintf("/spec/containers/%d", [i])
	some operation in [
		{"op": "add", "path": concat("", [path, "/command"]), "value": array.concat(array.concat(start, [c.name]), own_command(c))},
		put(c, path, "volumeMounts", {"name": own, "mountPath": "/podwright", "readOnly": true}),
	]
]

helper := {
	"name": own,
	"image": "registry.example.com/podwright:bench",
	"imagePullPolicy": "IfNotPresent",
	"command": ["/opt/podwright/bin/bash", "-p", "/opt/podwright/install.sh"],
	"args": array.concat(
		["--volume=/podwright", "--hook=default", "--on-failure=Fail", "--timeout=300", concat("", ["--script=", script])],
		[word |
			some c in pod.spec.containers
			some word in [concat("", ["--container=", c.name]), concat("", ["--message-path=", c.terminationMessagePath]), "--run=default"]
		],
	),
	"env": [
		{"name": "PODWRIGHT_TASK_TYPE", "value": object.get(pod.metadata, ["ownerReferences", 0, "kind"], "Pod")},
		{"name": "PODWRIGHT_NAMESPACE", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}},
		{"name": "PODWRIGHT_POD_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}},
	],
	"resources": {bound: object.filter(amounts, ["cpu", "memory", "ephemeral-storage"]) | some bound, amounts in pod.spec.containers[0].resources},
	"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true, "runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
	"terminationMessagePath": "/dev/termination-log",
	"terminationMessagePolicy": "FallbackToLogsOnError",
	"volumeMounts": array.concat(
		[{"name": own, "mountPath": "/podwright"}],
		[mount | some mount in pod.spec.containers[0].volumeMounts; mount.mountPath == "/var/run/secrets/kubernetes.io/serviceaccount"],
	),
}

given := object.get(pod.metadata, "annotations", {})

originals := object.union(
	json.unmarshal(object.get(given, "podwright.dev/original-images", "{}")),
	{image.name: object.filter(image, ["submitted", "admitted"]) | some image in moved},
)

annotations := object.union(given, {
	"cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": own,
	"podwright.dev/original-images": json.marshal(originals),
	"podwright.dev/mutated-by": concat(",", array.concat(["ImagePolicy/mcr-only" | count(originals) > 0], ["StartupHook/default"])),
})

patch := array.concat(array.concat([{"op": "replace", "path": image.path, "value": image.admitted} | some image in moved], wrappers), [
	put(pod.spec, "/spec", "initContainers", helper),
	put(pod.spec, "/spec", "volumes", {"name": own, "emptyDir": {}}),
	{"op": "add", "path": "/metadata/annotations", "value": annotations},
])

response := {"uid": input.request.uid, "allowed": true, "patchType": "JSONPatch", "patch": base64.encode(json.marshal(patch))} if {
	count(refusals) == 0
} else := {"uid": input.request.uid, "allowed": false, "status": {"code": 403, "message": concat("\n", refusals)}}

mutate := {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
