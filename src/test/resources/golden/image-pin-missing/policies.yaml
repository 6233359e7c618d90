apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: pin}
spec: {pinDigest: true}
