apiVersion: podwright.dev/v1
kind: CuratedImage
metadata: {name: app}
spec: {image: 'corp.example/app:1'}
status: {digest: 'sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc'}
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: pin}
spec: {pinDigest: true}
