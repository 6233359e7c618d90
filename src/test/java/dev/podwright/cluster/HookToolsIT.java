package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class HookToolsIT extends InNamespace {
  /** The image has no shell, C library or locale. The server is another container of the pod. */
  @Test
  void aHookProbesAPortAndFetchesAUrlAndTheLogHasNothingElse() {
    String image = images.push("no-tools", false, Map.of());
    applyPolicies(
        hook(
            "fetch",
            """
            until nc -z -w 3 localhost 8080; do sleep 0.1; done
            nc -z -w 3 127.0.0.1 8081 || echo closed
            wget -q -T 3 -O - http://files.test:8080/page
            wget -q -T 1 -O - http://files.test:8080/cgi-bin/slow 2>&1 || true
            """,
            "containers: [main]\ntimeoutSeconds: 60"));
    run(
        pod(
            """
            hostAliases: [{ip: 127.0.0.1, hostnames: [files.test]}]
            initContainers:
            - name: server
              image: SHELL_IMAGE
              restartPolicy: Always
              command:
              - sh
              - -ec
              - |
                mkdir -p /www/cgi-bin; cd /www; echo fetched >page
                printf '#!/bin/sh\\nsleep 60\\n' >cgi-bin/slow; chmod +x cgi-bin/slow
                exec httpd -f -p 8080
            containers:
            - name: main
              image: '%s'
              command: [/app/printf, started]
              env: [{name: LC_ALL, value: xx_YY.UTF-8}]
            """
                .formatted(image)));
    assertThat(logs("main")).isEqualTo("closed\nfetched\nwget: timed out after 1s\nstarted");
  }
}
