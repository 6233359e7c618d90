corp.example/hub/python:3.12:
  digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
  byArchitecture:
    any:
      entrypoint: [/start]
      cmd: [--serve]
