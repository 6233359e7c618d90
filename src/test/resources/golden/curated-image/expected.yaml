stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - CuratedImage/app
  admitted:
    apiVersion: v1
    kind: Pod
    metadata:
      name: p
      annotations:
        podwright.dev/original-images: '{"main":{"submitted":"corp.example/app:1","admitted":"corp.example/app:1@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}'
        podwright.dev/mutated-by: CuratedImage/app
    spec:
      containers:
      - name: main
        image: corp.example/app:1@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
        command:
        - run
        imagePullPolicy: IfNotPresent
offline: the same
explanations:
- CuratedImage/app applies - it matches, in mode Enforce, and changed the workload
- ImagePolicy/pin applies - it matches, in mode Enforce, and found nothing to change or refuse
