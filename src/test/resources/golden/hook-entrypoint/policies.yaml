apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: setup}
spec: {script: export READY=1}
