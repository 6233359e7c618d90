apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{"podwright.dev/entrypoint":"run","podwright.dev/source-bundle":"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d","podwright.dev/source-claim":"data"},"name":"train","namespace":"research"},"spec":{"template":{"spec":{"containers":[{"args":["--epochs","3"],"image":"python:3.12","name":"main"}],"restartPolicy":"Never"}}}}
    podwright.dev/entrypoint: run
    podwright.dev/source-bundle: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
    podwright.dev/source-claim: data
  creationTimestamp: "2027-01-02T12:15:16Z"
  generation: 1
  labels:
    batch.kubernetes.io/controller-uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
    batch.kubernetes.io/job-name: train
    controller-uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
    cost-center: ml
    job-name: train
  name: train
  namespace: research
  resourceVersion: "206"
  uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
spec:
  backoffLimit: 6
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
  suspend: false
  template:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: podwright-init,podwright-source,podwright-scratch
        podwright.dev/defaults: '{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"name":"main","env":[{"name":"HF_HOME","value":"/data/hf"}]}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}}'
        podwright.dev/entrypoint: run
        podwright.dev/mutated-by: ImagePolicy/mirror,PodDefaults/research,StartupHook/greet
        podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe"}}'
        podwright.dev/source-bundle: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
        podwright.dev/source-claim: data
        podwright.dev/source-records: '{"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d":{"digest":"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d","claimName":"data","source":{"url":"https://code.test/bundle.zip"}}}'
      labels:
        batch.kubernetes.io/controller-uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
        batch.kubernetes.io/job-name: train
        controller-uid: 59f51c48-6a86-4fc7-83b0-885d736a7809
        cost-center: ml
        job-name: train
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
        env:
        - name: HF_HOME
          value: /data/hf
        image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
        imagePullPolicy: IfNotPresent
        name: main
        resources: {}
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
      dnsPolicy: ClusterFirst
      initContainers:
      - args:
        - --volume=/podwright
        - --bundle=sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
        - --claim=data
        - --max-bytes=1073741824
        - --max-files=100000
        - --hook=greet
        - --on-failure=Fail
        - --timeout=300
        - |
          --script=export GREETING="hello, $$PODWRIGHT_NAMESPACE"
        - --container=main
        - --message-path=/dev/termination-log
        - --run=greet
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
        - mountPath: /podwright-claim
          name: podwright-claim
          readOnly: true
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      tolerations:
      - key: nvidia.com/gpu
        operator: Exists
      volumes:
      - emptyDir: {}
        name: podwright-source
      - name: podwright-claim
        persistentVolumeClaim:
          claimName: data
          readOnly: true
      - emptyDir: {}
        name: podwright-init
      - emptyDir: {}
        name: podwright-scratch
status: {}
