# Each result is what `kubectl patch --local --type merge` 1.34 makes of a Pod with these fields.
---
name: maps merge
stored: {spec: {nodeSelector: {a: p, b: q}}}
patch: {spec: {nodeSelector: {b: null, c: r}}}
result: {spec: {nodeSelector: {a: p, c: r}}}
---
name: lists are replaced whole
stored: {spec: {containers: [{name: a, image: x}, {name: b, image: x}]}}
patch: {spec: {containers: [{name: c}]}}
result: {spec: {containers: [{name: c}]}}
---
name: a new map loses its nulls
stored: {spec: {hostname: h}}
patch: {spec: {nodeSelector: {a: null, b: q}}}
result: {spec: {hostname: h, nodeSelector: {b: q}}}
---
name: a map replaces a scalar
stored: {spec: {a: p}}
patch: {spec: {a: {b: q}}}
result: {spec: {a: {b: q}}}
---
name: a scalar replaces a map
stored: {spec: {a: {b: q}}}
patch: {spec: {a: p}}
result: {spec: {a: p}}
---
name: removing an absent field changes nothing
stored: {spec: {a: p}}
patch: {spec: {b: null}}
result: {spec: {a: p}}
---
name: directives are plain fields
stored: {spec: {a: {b: q}}}
patch: {spec: {a: {$patch: delete}}}
result: {spec: {a: {$patch: delete, b: q}}}
