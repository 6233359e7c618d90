apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    podwright.dev/entrypoint: run
    podwright.dev/git-commit: 569b7c04ca44251cf84bdae86047d45b8e1fb000
    podwright.dev/git-dirty: "false"
    podwright.dev/git-ref: main
    podwright.dev/source-bundle: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
    podwright.dev/source-image: code.test/team-a/code:layer-2f9efe599ea1ad6a8ad36d50fa9bda773c4761185ad11044dc1d838c89b3fcc0-2560
  creationTimestamp: "2027-01-02T12:15:43Z"
  generation: 1
  labels:
    batch.kubernetes.io/controller-uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
    batch.kubernetes.io/job-name: tune
    controller-uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
    job-name: tune
  name: tune
  namespace: team-a
  resourceVersion: "235"
  uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
spec:
  backoffLimit: 6
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
  suspend: false
  template:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: podwright-init,podwright-source,podwright-scratch
        podwright.dev/entrypoint: run
        podwright.dev/git-commit: 569b7c04ca44251cf84bdae86047d45b8e1fb000
        podwright.dev/mutated-by: ImagePolicy/mirror,NamespaceHook/team-a/team,StartupHook/greet,StartupHook/pool
        podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe"}}'
        podwright.dev/source-bundle: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
        podwright.dev/source-image: code.test/team-a/code:layer-2f9efe599ea1ad6a8ad36d50fa9bda773c4761185ad11044dc1d838c89b3fcc0-2560
        podwright.dev/source-records: '{"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d":{"digest":"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d","claimName":"","source":{"image":"code.test/team-a/code:layer-2f9efe599ea1ad6a8ad36d50fa9bda773c4761185ad11044dc1d838c89b3fcc0-2560"}}}'
      labels:
        batch.kubernetes.io/controller-uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
        batch.kubernetes.io/job-name: tune
        controller-uid: 0cb904a2-ec4d-4fbb-bbab-a845c34e24c8
        job-name: tune
    spec:
      containers:
      - args:
        - --epochs
        - "3"
        command:
        - /podwright/bin/bash
        - -p
        - /podwright/start.sh
        - main
        image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
        imagePullPolicy: IfNotPresent
        name: main
        resources:
          limits:
            nvidia.com/gpu: "1"
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        volumeMounts:
        - mountPath: /podwright-source
          name: podwright-source
          subPath: main
        - mountPath: /podwright
          name: podwright-init
          readOnly: true
        - mountPath: /podwright-scratch
          name: podwright-scratch
          subPath: main
        - mountPath: /podwright-files/pool/site
          name: podwright-files-db9047d2502f
          readOnly: true
        - mountPath: /podwright-files/pool/keys
          name: podwright-files-3345801712af
          readOnly: true
      dnsPolicy: ClusterFirst
      initContainers:
      - command:
        - /opt/podwright/bin/busybox
        - cp
        - -f
        - /opt/podwright/bin/busybox
        - /podwright/busybox
        image: mirror.test/podwright:released
        imagePullPolicy: IfNotPresent
        name: podwright-tools
        resources: {}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /podwright
          name: podwright-init
        - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          name: podwright-init
          readOnly: true
      - args:
        - if=/source.zip
        - of=/podwright-source/source.zip
        - bs=1M
        - count=2276
        - status=none
        command:
        - /podwright/busybox
        - dd
        image: code.test/team-a/code@sha256:967bd7f5b369b5a4c9b2f3c7a569215a92054ef7f41481f1ca605788a768cb17
        imagePullPolicy: Always
        name: podwright-fetch
        resources: {}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /podwright
          name: podwright-init
          readOnly: true
        - mountPath: /podwright-source
          name: podwright-source
          subPath: .fetched
        - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          name: podwright-init
          readOnly: true
      - args:
        - --volume=/podwright
        - --bundle=sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
        - --repository=code.test/team-a/code
        - --max-bytes=1073741824
        - --max-files=100000
        - --git-commit=569b7c04ca44251cf84bdae86047d45b8e1fb000
        - --hook=greet
        - --on-failure=Fail
        - --timeout=300
        - |
          --script=export GREETING="hello, $$PODWRIGHT_NAMESPACE"
        - --hook=pool
        - --on-failure=Fail
        - --timeout=300
        - |
          --script=export GREETING="$$(cat "$$PODWRIGHT_FILES/site/greeting")"
        - --log-timing=true
        - --on-node=pool=a100
        - --files=site:ConfigMap:site:required
        - --files=keys:Secret:keys:optional
        - --hook=namespace_team
        - --on-failure=Fail
        - --timeout=60
        - |
          --script=export GREETING="$$GREETING and the team"
        - --container=main
        - --message-path=/dev/termination-log
        - --run=greet
        - --unless=pool
        - --run=pool
        - --run=namespace_team
        - --source=main
        - --file=run
        - --in-place-of=0
        command:
        - /opt/podwright/bin/bash
        - -p
        - /opt/podwright/install.sh
        env:
        - name: PODWRIGHT_TASK_TYPE
          value: Job
        - name: PODWRIGHT_NAMESPACE
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
        - name: PODWRIGHT_POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: PODWRIGHT_NODE_HOOKS
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.annotations['podwright.dev/node-hooks']
        image: mirror.test/podwright:released
        imagePullPolicy: IfNotPresent
        name: podwright-init
        resources: {}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /podwright
          name: podwright-init
        - mountPath: /podwright-source
          name: podwright-source
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - emptyDir: {}
        name: podwright-source
      - emptyDir: {}
        name: podwright-init
      - emptyDir: {}
        name: podwright-scratch
      - configMap:
          defaultMode: 420
          name: site
          optional: true
        name: podwright-files-db9047d2502f
      - name: podwright-files-3345801712af
        secret:
          defaultMode: 420
          optional: true
          secretName: keys
status: {}
