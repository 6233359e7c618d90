apiVersion: podwright.dev/v1
kind: CuratedImage
metadata: {name: app}
spec: {image: 'corp.example/app:1'}
status: {digest: 'sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc'}
