package dev.podwright.k8s.client;

import dev.podwright.k8s.auth.ClientTls;
import dev.podwright.k8s.auth.CredentialSource;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.vertx.core.net.SSLEngineOptions;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;

/**
 * Gives each new connection the kubeconfig's latest CA and client certificate, and its {@code
 * tls-server-name}. fabric8's own settings fix the first two for good, and ignore the third.
 */
final class KubeconfigSslContext extends SslContext {
  private final CredentialSource source;
  private ClientTls settings;
  private SslContext context;

  KubeconfigSslContext(CredentialSource source) {
    this.source = source;
    this.settings = source.latest().tls();
    this.context = settings.toContext();
  }

  /** Has a Vert.x client use this context in place of one that it builds. */
  SSLEngineOptions asEngineOptions() {
    return new SSLEngineOptions() {
      @Override
      public SSLEngineOptions copy() {
        return this;
      }

      @Override
      public SslContextFactory sslContextFactory() {
        return () -> KubeconfigSslContext.this;
      }
    };
  }

  private synchronized SslContext current() {
    ClientTls latest = source.latest().tls();
    if (!latest.equals(settings)) {
      context = latest.toContext();
      settings = latest;
    }
    return context;
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator) {
    return current()
        .newEngine(allocator, source.endpoint().certifiedName(), source.endpoint().port());
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
    return newEngine(allocator);
  }

  @Override
  public boolean isClient() {
    return true;
  }

  @Override
  public List<String> cipherSuites() {
    return current().cipherSuites();
  }

  @Override
  @SuppressWarnings("deprecation") // Netty still requires it of every context.
  public io.netty.handler.ssl.ApplicationProtocolNegotiator applicationProtocolNegotiator() {
    return current().applicationProtocolNegotiator();
  }

  @Override
  public SSLSessionContext sessionContext() {
    return current().sessionContext();
  }
}
