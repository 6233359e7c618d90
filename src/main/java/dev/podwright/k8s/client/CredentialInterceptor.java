package dev.podwright.k8s.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.auth.CredentialSource;
import dev.podwright.k8s.auth.Credentials;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.concurrent.CompletableFuture;

/**
 * Adds credentials to fabric8's requests and watches. After a 401 it renews them and retries once.
 */
record CredentialInterceptor(CredentialSource source) implements Interceptor {
  private static final String AUTHORIZATION = "Authorization";

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    Credentials credentials = source.latest();
    authorize(builder, credentials);
    credentials
        .impersonation()
        .headers()
        .forEach(header -> builder.header(header.getKey(), header.getValue()));
  }

  @Override
  public CompletableFuture<Boolean> afterFailure(
      BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
    if (response.code() != 401) {
      return completedFuture(false);
    }
    Credentials latest = source.latest();
    String sent = String.join("", response.request().headers(AUTHORIZATION));
    // If they differ, another request has renewed them since this one was sent.
    if (sent.equals(latest.authorization())) {
      source.reject(latest);
    }
    return source
        .fresh()
        .toCompletionStage()
        .toCompletableFuture()
        .handle(
            (renewed, error) -> {
              if (error != null) {
                throw new ApiException(
                    401,
                    error instanceof BadInputException
                        ? String.valueOf(error.getMessage())
                        : Text.reason(error));
              }
              authorize(builder, renewed);
              // A connection keeps the certificate that it began with, so a refused one is retired.
              boolean showsCertificate = renewed.tls().client().isPresent();
              if (showsCertificate && builder instanceof HttpRequest.Builder) {
                builder.setHeader("Connection", "close");
              }
              return showsCertificate || !renewed.authorization().equals(sent);
            });
  }

  private static void authorize(BasicBuilder builder, Credentials credentials) {
    if (!credentials.authorization().isEmpty()) {
      builder.setHeader(AUTHORIZATION, credentials.authorization());
    }
  }
}
