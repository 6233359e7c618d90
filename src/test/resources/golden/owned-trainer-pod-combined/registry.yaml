corp.example/platform:1:
  digest: sha256:2222222222222222222222222222222222222222222222222222222222222222
  byArchitecture:
    any:
      entrypoint: [/start]
      cmd: [--serve]
