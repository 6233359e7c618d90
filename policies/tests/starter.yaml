apiVersion: podwright.dev/v1
kind: PolicyTest
metadata:
  name: mcr-only
spec:
  policies: [../starter/mcr-only.yaml]
  cases:
  - name: an official image goes to the mirror
    manifestFile: ../examples/hello-job.yaml
    expect:
      images: ["mcr.microsoft.com/mirror/docker/library/busybox:1.35"]
  - name: another registry is refused
    manifestFile: ../examples/forbidden-job.yaml
    expect:
      denials: [is not from an allowed source]
  - name: a look-alike host is refused
    manifest:
      apiVersion: v1
      kind: Pod
      spec: {containers: [{name: main, image: mcr.microsoft.com.example.org/x}]}
    expect: {allowed: false}
---
apiVersion: podwright.dev/v1
kind: PolicyTest
metadata:
  name: welcome-hook
spec:
  policies: [../starter/welcome-hook.yaml]
  cases:
  - name: an image's own entrypoint is wrapped, and its digest pinned
    manifest: &no-command
      apiVersion: v1
      kind: Pod
      spec: {containers: [{name: main, image: "mcr.microsoft.com/team/trainer:1"}]}
    registry:
      "mcr.microsoft.com/team/trainer:1":
        digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
        entrypoint: [train]
    expect:
      changedBy: [StartupHook/default]
      images: ["mcr.microsoft.com/team/trainer:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"]
  - name: when the registry is down, the pod is admitted without the hook
    manifest: *no-command
    registry:
      "mcr.microsoft.com/team/trainer:1": {error: it is down}
    expect:
      unchanged: true
      warnings: [so the hook is skipped]
