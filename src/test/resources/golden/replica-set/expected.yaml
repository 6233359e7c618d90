stages: VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - CuratedImage/app
  patch: []
offline:
  admitted:
    apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: w
    spec:
      template:
        spec:
          containers:
          - name: main
            image: corp.example/app:1@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
            command:
            - run
            imagePullPolicy: IfNotPresent
        metadata:
          annotations:
            podwright.dev/original-images: '{"main":{"submitted":"corp.example/app:1","admitted":"corp.example/app:1@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}'
            podwright.dev/mutated-by: CuratedImage/app
explanations:
- CuratedImage/app applies to spec.template - it matches, in mode Enforce, and changed the workload
