apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      podwright.dev/health: '{"seen":{"condition/GPUMissing":"2026-01-01T00:00:00Z"},"phase":"Tainted","since":"2027-01-02T12:14:46Z","evidence":"the
        condition GPUMissing","policy":"gpus","revision":"1d626eb8c6","job":"check-cca141c74f-1","nextCheckAt":"2054-05-19T12:15:48Z","checks":1,"fault":"the
        condition GPUMissing","faultSince":"2027-01-02T12:14:46Z","taintedAt":["2027-01-02T12:14:46Z"]}'
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: a100
    name: failed-its-check
    resourceVersion: "244"
    uid: f025329e-6cc5-4743-9b4e-a39acc3590e4
  spec:
    taints:
    - effect: NoSchedule
      key: podwright.dev/unhealthy
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-01-01T00:00:00Z"
      reason: FellOffTheBus
      status: "True"
      type: GPUMissing
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      podwright.dev/health: '{"seen":{"condition/GPUMissing":"2026-01-01T00:00:00Z"},"phase":"Tainted","since":"2027-01-02T12:14:49Z","evidence":"the
        condition GPUMissing","policy":"gpus","revision":"1d626eb8c6","job":"check-a7049ef4cd-1","checks":1,"fault":"the
        condition GPUMissing","faultSince":"2027-01-02T12:14:49Z","taintedAt":["2027-01-02T12:14:49Z"]}'
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: a100
    name: faulty
    resourceVersion: "154"
    uid: 0f9a9445-d692-46ff-9c58-c7d2e6cf5971
  spec:
    taints:
    - effect: NoSchedule
      key: podwright.dev/unhealthy
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-01-01T00:00:00Z"
      reason: FellOffTheBus
      status: "True"
      type: GPUMissing
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      podwright.dev/health: '{"seen":{"condition/GPUMissing":"2026-01-01T00:00:00Z"},"phase":"Tainted","since":"2027-01-02T12:14:52Z","evidence":"the
        condition GPUMissing","policy":"strict","fault":"the condition GPUMissing","faultSince":"2027-01-02T12:14:52Z","taintedAt":["2027-01-02T12:14:52Z"],"quarantined":true}'
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: h100
    name: fragile-1
    resourceVersion: "163"
    uid: 1f8fcbc3-8249-4411-912c-78101e0b87c6
  spec:
    taints:
    - effect: NoSchedule
      key: podwright.dev/unhealthy
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-01-01T00:00:00Z"
      reason: FellOffTheBus
      status: "True"
      type: GPUMissing
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      podwright.dev/health: '{"seen":{"condition/GPUMissing":"2026-01-01T00:00:00Z"},"phase":"HeldBack","since":"2027-01-02T12:14:55Z","evidence":"the
        condition GPUMissing","policy":"strict","fault":"the condition GPUMissing","faultSince":"2027-01-02T12:14:55Z"}'
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: h100
    name: fragile-2
    resourceVersion: "168"
    uid: 76d2c58a-2f7a-4362-97b7-6e327fb5006d
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-01-01T00:00:00Z"
      reason: FellOffTheBus
      status: "True"
      type: GPUMissing
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: a100
    name: idle
    resourceVersion: "111"
    uid: eb6b5549-8186-4525-be39-64988cf5498a
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      podwright.dev/health: '{"phase":"Starting","since":"2027-01-02T12:14:56Z","evidence":"the
        node is new","policy":"gpus","revision":"1d626eb8c6","job":"check-9c79f53d63-1","checks":1}'
      podwright.dev/warmup: '{"warmup":"a100","since":"2027-01-02T12:14:56Z","passedCheck":false,"cause":"check","waitingFor":"the
        curated images trainer, and for its health check"}'
    creationTimestamp: "2027-01-02T12:13:57Z"
    labels:
      kubernetes.io/os: linux
      pool: a100
    name: new
    resourceVersion: "173"
    uid: 27ccb59e-68ea-4014-a1ad-43b296690c7a
  spec:
    taints:
    - effect: NoSchedule
      key: example.com/starting
  status:
    allocatable:
      cpu: "8"
      memory: 64Gi
      pods: "110"
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{},"name":"excepted","namespace":"legacy"},"spec":{"template":{"spec":{"containers":[{"command":["tool"],"image":"quay.test/acme/tool:1","name":"main"}],"restartPolicy":"Never"}}}}
    creationTimestamp: "2027-01-02T12:15:17Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 540b4819-37d1-4192-9f2c-0553aa63e245
      batch.kubernetes.io/job-name: excepted
      controller-uid: 540b4819-37d1-4192-9f2c-0553aa63e245
      job-name: excepted
    name: excepted
    namespace: legacy
    resourceVersion: "207"
    uid: 540b4819-37d1-4192-9f2c-0553aa63e245
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 540b4819-37d1-4192-9f2c-0553aa63e245
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 540b4819-37d1-4192-9f2c-0553aa63e245
          batch.kubernetes.io/job-name: excepted
          controller-uid: 540b4819-37d1-4192-9f2c-0553aa63e245
          job-name: excepted
      spec:
        containers:
        - command:
          - tool
          image: quay.test/acme/tool:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      podwright.dev/node: new
    creationTimestamp: "2027-01-02T12:14:57Z"
    generation: 1
    labels:
      podwright.dev/health-check: check-9c79f53d63-1
    name: check-9c79f53d63-1
    namespace: podwright-node-health
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: NodeHealthPolicy
      name: gpus
      uid: e228b756-2ed9-4b88-9b9a-3768c4c45065
    resourceVersion: "179"
    uid: 06902c30-77ad-4f3b-ba09-66ae83e2cd72
  spec:
    activeDeadlineSeconds: 1200
    backoffLimit: 0
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 06902c30-77ad-4f3b-ba09-66ae83e2cd72
    suspend: false
    template:
      metadata:
        annotations:
          linkerd.io/inject: disabled
          podwright.dev/node: new
        labels:
          app.kubernetes.io/component: health-check
          app.kubernetes.io/managed-by: podwright
          batch.kubernetes.io/controller-uid: 06902c30-77ad-4f3b-ba09-66ae83e2cd72
          batch.kubernetes.io/job-name: check-9c79f53d63-1
          controller-uid: 06902c30-77ad-4f3b-ba09-66ae83e2cd72
          job-name: check-9c79f53d63-1
          podwright.dev/health-check: check-9c79f53d63-1
          sidecar.istio.io/inject: "false"
      spec:
        activeDeadlineSeconds: 600
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchFields:
                - key: metadata.name
                  operator: In
                  values:
                  - new
        automountServiceAccountToken: false
        containers:
        - image: mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
          imagePullPolicy: IfNotPresent
          name: check
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          operator: Exists
        - key: example.com/starting
          operator: Exists
  status: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      podwright.dev/node: faulty
    creationTimestamp: "2027-01-02T12:14:50Z"
    generation: 1
    labels:
      podwright.dev/health-check: check-a7049ef4cd-1
    name: check-a7049ef4cd-1
    namespace: podwright-node-health
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: NodeHealthPolicy
      name: gpus
      uid: e228b756-2ed9-4b88-9b9a-3768c4c45065
    resourceVersion: "160"
    uid: 5f757ab6-dc0d-4ac7-b884-1793ad57b51e
  spec:
    activeDeadlineSeconds: 1200
    backoffLimit: 0
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 5f757ab6-dc0d-4ac7-b884-1793ad57b51e
    suspend: false
    template:
      metadata:
        annotations:
          linkerd.io/inject: disabled
          podwright.dev/node: faulty
        labels:
          app.kubernetes.io/component: health-check
          app.kubernetes.io/managed-by: podwright
          batch.kubernetes.io/controller-uid: 5f757ab6-dc0d-4ac7-b884-1793ad57b51e
          batch.kubernetes.io/job-name: check-a7049ef4cd-1
          controller-uid: 5f757ab6-dc0d-4ac7-b884-1793ad57b51e
          job-name: check-a7049ef4cd-1
          podwright.dev/health-check: check-a7049ef4cd-1
          sidecar.istio.io/inject: "false"
      spec:
        activeDeadlineSeconds: 600
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchFields:
                - key: metadata.name
                  operator: In
                  values:
                  - faulty
        automountServiceAccountToken: false
        containers:
        - image: mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
          imagePullPolicy: IfNotPresent
          name: check
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          operator: Exists
        - key: example.com/starting
          operator: Exists
  status: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      podwright.dev/node: failed-its-check
    creationTimestamp: "2027-01-02T12:14:48Z"
    generation: 1
    labels:
      podwright.dev/health-check: check-cca141c74f-1
    name: check-cca141c74f-1
    namespace: podwright-node-health
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: NodeHealthPolicy
      name: gpus
      uid: e228b756-2ed9-4b88-9b9a-3768c4c45065
    resourceVersion: "243"
    uid: 2af3195b-1bd0-44d0-bc31-d4f69ee37880
  spec:
    activeDeadlineSeconds: 1200
    backoffLimit: 0
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 2af3195b-1bd0-44d0-bc31-d4f69ee37880
    suspend: false
    template:
      metadata:
        annotations:
          linkerd.io/inject: disabled
          podwright.dev/node: failed-its-check
        labels:
          app.kubernetes.io/component: health-check
          app.kubernetes.io/managed-by: podwright
          batch.kubernetes.io/controller-uid: 2af3195b-1bd0-44d0-bc31-d4f69ee37880
          batch.kubernetes.io/job-name: check-cca141c74f-1
          controller-uid: 2af3195b-1bd0-44d0-bc31-d4f69ee37880
          job-name: check-cca141c74f-1
          podwright.dev/health-check: check-cca141c74f-1
          sidecar.istio.io/inject: "false"
      spec:
        activeDeadlineSeconds: 600
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchFields:
                - key: metadata.name
                  operator: In
                  values:
                  - failed-its-check
        automountServiceAccountToken: false
        containers:
        - image: mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
          imagePullPolicy: IfNotPresent
          name: check
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - effect: NoSchedule
          operator: Exists
        - key: example.com/starting
          operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: FailureTarget
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: Failed
    failed: 1
    startTime: "2027-01-02T12:15:47Z"
- apiVersion: batch/v1
  kind: Job
  metadata:
    creationTimestamp: "2027-01-02T12:13:59Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
      batch.kubernetes.io/job-name: earlier
      controller-uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
      job-name: earlier
    name: earlier
    namespace: research
    resourceVersion: "128"
    uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
    suspend: true
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
          batch.kubernetes.io/job-name: earlier
          controller-uid: 5706a6d4-4a77-497a-a886-fa40684b4d81
          job-name: earlier
      spec:
        containers:
        - command:
          - tool
          image: quay.test/acme/tool:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{},"name":"queued","namespace":"research"},"spec":{"suspend":true,"template":{"spec":{"containers":[{"command":["python3"],"image":"python:3.12","name":"main"}],"restartPolicy":"Never"}}}}
    creationTimestamp: "2027-01-02T12:15:17Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
      batch.kubernetes.io/job-name: queued
      controller-uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
      cost-center: ml
      job-name: queued
    name: queued
    namespace: research
    resourceVersion: "209"
    uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
    suspend: true
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: podwright-init,podwright-scratch
          podwright.dev/defaults: '{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"name":"main","env":[{"name":"HF_HOME","value":"/data/hf"}]}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}}'
          podwright.dev/mutated-by: ImagePolicy/mirror,PodDefaults/research,StartupHook/greet
          podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe"}}'
        labels:
          batch.kubernetes.io/controller-uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
          batch.kubernetes.io/job-name: queued
          controller-uid: 90040a11-64e9-4e7f-96f3-ad038a6a8f82
          cost-center: ml
          job-name: queued
      spec:
        containers:
        - command:
          - /podwright/bin/bash
          - -p
          - /podwright/start.sh
          - main
          - python3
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
          - --hook=greet
          - --on-failure=Fail
          - --timeout=300
          - |
            --script=export GREETING="hello, $$PODWRIGHT_NAMESPACE"
          - --container=main
          - --message-path=/dev/termination-log
          - --run=greet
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
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - key: nvidia.com/gpu
          operator: Exists
        volumes:
        - emptyDir: {}
          name: podwright-init
        - emptyDir: {}
          name: podwright-scratch
  status: {}
- apiVersion: batch/v1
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
- apiVersion: batch/v1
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
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "1"
      podwright.dev/applied: 24c426a568
      podwright.dev/curated-image: trainer
    creationTimestamp: "2027-01-02T12:14:56Z"
    generation: 1
    labels:
      podwright.dev/prepull: prepull-trainer
    name: prepull-trainer
    namespace: podwright-prepull
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: CuratedImage
      name: trainer
      uid: b0b20851-cdff-45e2-8019-28ab0ae68bf3
    resourceVersion: "172"
    uid: 8fe34807-dd43-4598-8572-aab2ed45092c
  spec:
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        podwright.dev/prepull: prepull-trainer
    template:
      metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          app.kubernetes.io/component: prepull
          app.kubernetes.io/managed-by: podwright
          podwright.dev/prepull: prepull-trainer
          sidecar.istio.io/inject: "false"
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - /podwright-prepull/busybox
          - sleep
          - "2147483647"
          env:
          - name: NVIDIA_VISIBLE_DEVICES
            value: void
          image: mirror.test/team/trainer:stable@sha256:afdfa1f0fa5ab11b0e74dd8477f8d82f6057cc2157ebf033dc75855ed78864f4
          imagePullPolicy: IfNotPresent
          name: keep
          resources:
            limits:
              cpu: 200m
              memory: 64Mi
            requests:
              cpu: 1m
              memory: 8Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /podwright-prepull
            name: tools
          workingDir: /
        dnsPolicy: ClusterFirst
        enableServiceLinks: false
        initContainers:
        - command:
          - /opt/podwright/bin/busybox
          - cp
          - /opt/podwright/bin/busybox
          - /podwright-prepull/busybox
          env:
          - name: NVIDIA_VISIBLE_DEVICES
            value: void
          image: mirror.test/podwright:released
          imagePullPolicy: IfNotPresent
          name: tools
          resources:
            limits:
              cpu: 200m
              memory: 64Mi
            requests:
              cpu: 1m
              memory: 8Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /podwright-prepull
            name: tools
          workingDir: /
        - command:
          - /podwright-prepull/busybox
          - "true"
          env:
          - name: NVIDIA_VISIBLE_DEVICES
            value: void
          image: mirror.test/team/trainer:stable@sha256:afdfa1f0fa5ab11b0e74dd8477f8d82f6057cc2157ebf033dc75855ed78864f4
          imagePullPolicy: IfNotPresent
          name: pull
          resources:
            limits:
              cpu: 200m
              memory: 64Mi
            requests:
              cpu: 1m
              memory: 8Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /podwright-prepull
            name: tools
          workingDir: /
        nodeSelector:
          kubernetes.io/os: linux
          pool: a100
        priorityClassName: podwright-prepull
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          runAsGroup: 65532
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 1
        tolerations:
        - key: example.com/starting
          operator: Exists
        volumes:
        - emptyDir: {}
          name: tools
    updateStrategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 100%
      type: RollingUpdate
  status:
    currentNumberScheduled: 0
    desiredNumberScheduled: 0
    numberMisscheduled: 0
    numberReady: 0
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      podwright.dev/node: failed-its-check
    creationTimestamp: "2027-01-02T12:15:46Z"
    generation: 1
    labels:
      podwright.dev/health-check: check-cca141c74f-1
    name: check-cca141c74f-1
    namespace: podwright-node-health
    resourceVersion: "241"
    uid: 58879fbe-3502-420b-9b9b-9e268a8ff6a2
  spec:
    containers:
    - image: mirror.test/gpu-check:1
      imagePullPolicy: IfNotPresent
      name: check-cca141c74f-1
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: check-cca141c74f-1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          finishedAt: "2027-01-02T12:15:46Z"
          message: GPU 3 is missing
          startedAt: null
    phase: Failed
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T12:15:20Z"
    generation: 1
    labels:
      app.kubernetes.io/component: prepull
      app.kubernetes.io/managed-by: podwright
      podwright.dev/waiting-jobs: "true"
      sidecar.istio.io/inject: "false"
    name: waiting-b19ef2a116-484f1f37ea
    namespace: podwright-prepull
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: NodeWarmup
      name: a100
      uid: 7cb11e80-bbf1-488b-af55-466e9416c6d2
    resourceVersion: "213"
    uid: 2d0c28a6-d79f-41d6-8a92-df734a3c8611
  spec:
    activeDeadlineSeconds: 3600
    automountServiceAccountToken: false
    containers:
    - command:
      - /
      env:
      - name: NVIDIA_VISIBLE_DEVICES
        value: void
      image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
      imagePullPolicy: IfNotPresent
      name: pull
      resources:
        limits:
          cpu: 200m
          memory: 64Mi
        requests:
          cpu: 1m
          memory: 8Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      workingDir: /
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: new
    preemptionPolicy: PreemptLowerPriority
    priority: -10
    priorityClassName: podwright-prepull
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 65532
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: podwright-waiting-jobs
    serviceAccountName: podwright-waiting-jobs
    terminationGracePeriodSeconds: 1
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
    - key: example.com/starting
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T12:15:19Z"
    generation: 1
    labels:
      app.kubernetes.io/component: prepull
      app.kubernetes.io/managed-by: podwright
      podwright.dev/waiting-jobs: "true"
      sidecar.istio.io/inject: "false"
    name: waiting-b19ef2a116-ab17b16cdb
    namespace: podwright-prepull
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: NodeWarmup
      name: a100
      uid: 7cb11e80-bbf1-488b-af55-466e9416c6d2
    resourceVersion: "212"
    uid: 0f6ae4d5-0c7f-4d8d-afc1-60b12eaa2f10
  spec:
    activeDeadlineSeconds: 3600
    automountServiceAccountToken: false
    containers:
    - command:
      - /
      env:
      - name: NVIDIA_VISIBLE_DEVICES
        value: void
      image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
      imagePullPolicy: IfNotPresent
      name: pull
      resources:
        limits:
          cpu: 200m
          memory: 64Mi
        requests:
          cpu: 1m
          memory: 8Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      workingDir: /
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: idle
    preemptionPolicy: PreemptLowerPriority
    priority: -10
    priorityClassName: podwright-prepull
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 65532
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: podwright-waiting-jobs
    serviceAccountName: podwright-waiting-jobs
    terminationGracePeriodSeconds: 1
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
    - key: example.com/starting
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      linkerd.io/inject: disabled
    creationTimestamp: "2027-01-02T12:14:48Z"
    generation: 1
    labels:
      app.kubernetes.io/component: staging
      app.kubernetes.io/managed-by: podwright
      podwright.dev/bundle: 94e5cf35a2e3a38a7f2a2029c753c3d8d8879b80
      sidecar.istio.io/inject: "false"
    name: podwright-stage-8ae56f02a1e0-1
    namespace: research
    ownerReferences:
    - apiVersion: podwright.dev/v1
      controller: true
      kind: SourceBundle
      name: code
      uid: 8ae56f02-a1e0-4851-a773-243427d83176
    resourceVersion: "153"
    uid: 9c4ddef0-b462-474a-8faa-98c5fd68fd29
  spec:
    activeDeadlineSeconds: 3600
    automountServiceAccountToken: false
    containers:
    - command:
      - /opt/podwright/java/bin/java
      - '@/opt/podwright/jvm.options'
      - -cp
      - '@/opt/podwright/classpath'
      - dev.podwright.helper.Staging
      env:
      - name: PODWRIGHT_TASK
        value: '{"remove":false,"digest":"sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d","oci":"","url":"https://code.test/bundle.zip","endpoint":"http://127.0.0.1:27443","caPem":"","maxBytes":1073741824,"maxFiles":100000}'
      image: mirror.test/podwright:released
      imagePullPolicy: IfNotPresent
      name: stage
      resources:
        limits:
          cpu: 500m
          memory: 256Mi
        requests:
          cpu: 100m
          memory: 128Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /podwright-claim
        name: claim
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeSelector:
      kubernetes.io/os: linux
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 65532
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    terminationGracePeriodSeconds: 1
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: claim
      persistentVolumeClaim:
        claimName: data
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: podwright-init,podwright-scratch
      podwright.dev/mutated-by: ImagePolicy/mirror,NamespaceHook/team-a/team,StartupHook/greet
      podwright.dev/original-images: '{"stopped":{"submitted":"python:3.12","admitted":"mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe"}}'
    creationTimestamp: "2027-01-02T12:15:45Z"
    generation: 1
    labels:
      run: stopped
    name: stopped
    namespace: team-a
    resourceVersion: "237"
    uid: da0f3af2-e8fe-4ec3-924a-032390414033
  spec:
    containers:
    - command:
      - /podwright/bin/bash
      - -p
      - /podwright/start.sh
      - stopped
      image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
      imagePullPolicy: IfNotPresent
      name: stopped
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /podwright
        name: podwright-init
        readOnly: true
      - mountPath: /podwright-scratch
        name: podwright-scratch
        subPath: stopped
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - args:
      - --volume=/podwright
      - --hook=greet
      - --on-failure=Fail
      - --timeout=300
      - |
        --script=export GREETING="hello, $$PODWRIGHT_NAMESPACE"
      - --hook=namespace_team
      - --on-failure=Fail
      - --timeout=60
      - |
        --script=export GREETING="$$GREETING and the team"
      - --container=stopped
      - --message-path=/dev/termination-log
      - --run=greet
      - --run=namespace_team
      - --image-digest=sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
      - --platform=any
      - --entrypoint=python3
      command:
      - /opt/podwright/bin/bash
      - -p
      - /opt/podwright/install.sh
      env:
      - name: PODWRIGHT_TASK_TYPE
        value: Pod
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
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir: {}
      name: podwright-init
    - emptyDir: {}
      name: podwright-scratch
  status:
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: stopped
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          finishedAt: "2027-01-02T12:15:45Z"
          message: 'podwright: namespace hook "team" failed with exit status 1'
          startedAt: null
    phase: Failed
    qosClass: BestEffort
- apiVersion: podwright.dev/v1
  kind: DenialHistory
  metadata:
    creationTimestamp: "2027-01-02T12:15:21Z"
    generation: 2
    name: podwright
    namespace: research
    resourceVersion: "222"
    uid: 3856e6ce-1f0a-47df-b8e0-d5cc1e1d07f5
  spec:
    denials:
    - count: 2
      first: "2027-01-02T12:15:19.967Z"
      kind: Job
      last: "2027-01-02T12:15:23.440Z"
      message: 'spec.template.spec.containers[0].image: "quay.test/acme/tool:1" is
        not from an allowed source. Use an image under mirror.test, or ask your platform
        team to mirror this one. Ask the platform team.'
      name: forbidden
      policies:
      - ImagePolicy/mirror
      user: alice
    dropped: 0
kind: List
metadata:
  resourceVersion: ""
