corp.example/app:1:
  digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
  byArchitecture:
    any:
      entrypoint: [/start]
      cmd: [--serve]
