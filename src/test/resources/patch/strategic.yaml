# Each result is what `kubectl patch --local --type strategic` 1.34 makes of a Pod with these fields.
---
name: containers merge by name
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: [{name: b, image: z}]}}
result: {spec: {containers: [{image: x, name: a}, {image: z, name: b}]}}
---
name: a new item goes first
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: [{name: c, image: z}]}}
result: {spec: {containers: [{image: z, name: c}, {image: x, name: a}, {image: x, name: b}]}}
---
name: items take the order of the patch
stored: {spec: {containers: [{name: a}, {name: b}, {name: c}]}}
patch: {spec: {containers: [{name: c}, {name: a}]}}
result: {spec: {containers: [{name: b}, {name: c}, {name: a}]}}
---
name: null removes a field
stored: {spec: {hostname: h, subdomain: s}}
patch: {spec: {hostname: null}}
result: {spec: {subdomain: s}}
---
name: maps merge
stored: {spec: {nodeSelector: {a: p, b: q}}}
patch: {spec: {nodeSelector: {b: null, c: r}}}
result: {spec: {nodeSelector: {a: p, c: r}}}
---
name: a map is replaced on request
stored: {spec: {nodeSelector: {a: p}}}
patch: {spec: {nodeSelector: {$patch: replace, c: r}}}
result: {spec: {nodeSelector: {c: r}}}
---
name: a map is emptied on request
stored: {spec: {nodeSelector: {a: p}}}
patch: {spec: {nodeSelector: {$patch: delete}}}
result: {spec: {nodeSelector: {}}}
---
name: an item is deleted by its key
stored: {spec: {containers: [{name: a}, {name: b}, {name: c}]}}
patch: {spec: {containers: [{name: b, $patch: delete}]}}
result: {spec: {containers: [{name: a}, {name: c}]}}
---
name: deleting an absent item changes nothing
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: [{name: q, $patch: delete}]}}
result: {spec: {containers: [{image: x, name: a}, {image: x, name: b}]}}
---
name: a list is replaced on request
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: [{name: c}, {$patch: replace}]}}
result: {spec: {containers: [{name: c}]}}
---
name: an empty list changes nothing
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: []}}
result: {spec: {containers: [{image: x, name: a}, {image: x, name: b}]}}
---
name: arguments are replaced whole
stored: {spec: {containers: [{name: a, args: [p, q]}]}}
patch: {spec: {containers: [{name: a, args: [r]}]}}
result: {spec: {containers: [{args: [r], name: a}]}}
---
name: tolerations are replaced whole
stored: {spec: {tolerations: [{key: a}, {key: b}]}}
patch: {spec: {tolerations: [{key: c}]}}
result: {spec: {tolerations: [{key: c}]}}
---
name: envFrom is replaced whole
stored: {spec: {containers: [{name: a, envFrom: [{prefix: p}]}]}}
patch: {spec: {containers: [{name: a, envFrom: [{prefix: q}]}]}}
result: {spec: {containers: [{envFrom: [{prefix: q}], name: a}]}}
---
name: sysctls are replaced whole
stored: {spec: {securityContext: {sysctls: [{name: a}]}}}
patch: {spec: {securityContext: {sysctls: [{name: b}]}}}
result: {spec: {securityContext: {sysctls: [{name: b}]}}}
---
name: ports merge by number alone
stored: {spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: TCP}]}]}}
patch: {spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}]}]}}
result: {spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}]}]}}
---
name: mounts merge by path
stored: {spec: {containers: [{name: a, volumeMounts: [{name: v, mountPath: /p}, {name: v, mountPath: /q}]}]}}
patch: {spec: {containers: [{name: a, volumeMounts: [{name: w, mountPath: /q}]}]}}
result: {spec: {containers: [{name: a, volumeMounts: [{mountPath: /p, name: v}, {mountPath: /q, name: w}]}]}}
---
name: host aliases merge by address
stored: {spec: {hostAliases: [{ip: a, hostnames: [p]}, {ip: b}]}}
patch: {spec: {hostAliases: [{ip: a, hostnames: [q]}]}}
result: {spec: {hostAliases: [{hostnames: [q], ip: a}, {ip: b}]}}
---
name: spread constraints merge by topology key
stored: {spec: {topologySpreadConstraints: [{topologyKey: a, maxSkew: 1}, {topologyKey: b}]}}
patch: {spec: {topologySpreadConstraints: [{topologyKey: a, maxSkew: 2}]}}
result: {spec: {topologySpreadConstraints: [{maxSkew: 2, topologyKey: a}, {topologyKey: b}]}}
---
name: the first of two variables with one name is patched
stored: {spec: {containers: [{name: a, env: [{name: A, value: p}, {name: A, value: q}]}]}}
patch: {spec: {containers: [{name: a, env: [{name: A, value: r}]}]}}
result: {spec: {containers: [{env: [{name: A, value: r}, {name: A, value: q}], name: a}]}}
---
name: retainKeys changes the type of a volume
stored: {spec: {volumes: [{name: v, emptyDir: {}}]}}
patch: {spec: {volumes: [{name: v, $retainKeys: [name, secret], secret: {secretName: s}}]}}
result: {spec: {volumes: [{name: v, secret: {secretName: s}}]}}
---
name: setElementOrder alone reorders
stored: {spec: {containers: [{name: a}, {name: b}, {name: c}]}}
patch: {spec: {$setElementOrder/containers: [{name: c}, {name: b}, {name: a}]}}
result: {spec: {containers: [{name: c}, {name: b}, {name: a}]}}
---
name: setElementOrder places a new item
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {$setElementOrder/containers: [{name: a}, {name: c}, {name: b}], containers: [{name: c}]}}
result: {spec: {containers: [{image: x, name: a}, {name: c}, {image: x, name: b}]}}
---
name: an injected item keeps its place
stored: {spec: {containers: [{name: a}, {name: b}, {name: c}]}}
patch: {spec: {$setElementOrder/containers: [{name: b}, {name: c}], containers: [{name: c, image: z}]}}
result: {spec: {containers: [{name: a}, {name: b}, {image: z, name: c}]}}
---
name: a list is created
stored: {spec: {hostname: h}}
patch: {spec: {volumes: [{name: v}]}}
result: {spec: {hostname: h, volumes: [{name: v}]}}
---
name: finalizers merge as a set
stored: {metadata: {finalizers: [a, b]}}
patch: {metadata: {finalizers: [b, c]}}
result: {metadata: {finalizers: [a, b, c]}}
---
name: a finalizer is deleted by its value
stored: {metadata: {finalizers: [a, b]}}
patch: {metadata: {$deleteFromPrimitiveList/finalizers: [a]}}
result: {metadata: {finalizers: [b]}}
---
name: owners merge by uid
stored: {metadata: {ownerReferences: [{uid: a, name: p}, {uid: b}]}}
patch: {metadata: {ownerReferences: [{uid: a, name: q}]}}
result: {metadata: {ownerReferences: [{name: q, uid: a}, {uid: b}]}}
