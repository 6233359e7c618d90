package dev.podwright.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.pem.Pem;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.support.WebhookClient;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import tools.jackson.databind.JsonNode;

/** Plain HTTP/1.1 requests to the server of a kubeconfig that has a token. */
record ApiClient(HttpClient http, URI server, String token) {
  static ApiClient of(Path kubeconfig) throws GeneralSecurityException {
    JsonNode config = SourceFile.read(kubeconfig).documents().get(0).root();
    X509Certificate authority =
        Pem.certificates(
                Secrets.decode(config.findValue("certificate-authority-data").stringValue()))
            .get(0);
    return new ApiClient(
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(WebhookClient.trusting(authority))
            .build(),
        URI.create(config.findValue("server").stringValue()),
        config.findValue("token").stringValue());
  }

  HttpResponse<byte[]> send(String method, String path, String type, byte[] body)
      throws IOException, InterruptedException {
    return send(method, path, type, type, body);
  }

  HttpResponse<byte[]> send(String method, String path, String type, String accept, byte[] body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(server.resolve(path))
            .headers("Authorization", "Bearer " + token, "Accept", accept, "Content-Type", type)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  /** A GET on a connection of its own. */
  Socket open(String path) throws IOException {
    Socket socket =
        http.sslContext().getSocketFactory().createSocket(server.getHost(), server.getPort());
    socket.setSoTimeout(60_000);
    socket
        .getOutputStream()
        .write(
            ("GET "
                    + path
                    + " HTTP/1.1\r\nHost: proxy\r\nAuthorization: Bearer "
                    + token
                    + "\r\n\r\n")
                .getBytes(UTF_8));
    return socket;
  }
}
