package dev.podwright.tls;

import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Gives each new TLS connection the newest certificate. Open connections are not disturbed. */
public final class ServingKeys extends X509ExtendedKeyManager {
  /** A handshake asks for the chain and the key apart, so each identity has an alias of its own. */
  private record Generation(String alias, Identity identity) {}

  /** The newest first, then the one before it. */
  private volatile List<Generation> generations = List.of();

  /** Returns whether this is a change. */
  public synchronized boolean serve(Identity identity) {
    if (current().map(Identity::chain).filter(identity.chain()::equals).isPresent()) {
      return false;
    }
    generations =
        Stream.concat(
                Stream.of(new Generation(UUID.randomUUID().toString(), identity)),
                generations.stream().limit(1))
            .toList();
    return true;
  }

  /** Serves a certificate for these names from a new CA, and returns the CA's certificate. */
  public X509Certificate serveFromNewAuthority(String... names) {
    Identity authority = Issuer.authority(Instant.now());
    serve(Issuer.serving(authority, List.of(names), Instant.now()));
    return authority.certificate();
  }

  public Optional<Identity> current() {
    return generations.stream().findFirst().map(Generation::identity);
  }

  private Optional<Identity> named(String alias) {
    return generations.stream()
        .filter(generation -> generation.alias().equals(alias))
        .findFirst()
        .map(Generation::identity);
  }

  private @Nullable String aliasFor(String keyType) {
    return generations.stream()
        .limit(1)
        .filter(generation -> generation.identity().key().getAlgorithm().equals(keyType))
        .map(Generation::alias)
        .findFirst()
        .orElse(null);
  }

  @Override
  public @Nullable String chooseEngineServerAlias(
      String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
    // BoringSSL can sign with an Ed25519 key, but Netty never asks for one.
    return engine instanceof ReferenceCountedOpenSslEngine
            && keyType.equals("EC")
            && aliasFor(keyType) == null
        ? aliasFor("EdDSA")
        : aliasFor(keyType);
  }

  @Override
  public @Nullable String chooseServerAlias(
      String keyType, Principal @Nullable [] issuers, Socket socket) {
    return aliasFor(keyType);
  }

  @Override
  public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
    return Stream.ofNullable(aliasFor(keyType)).toArray(String[]::new);
  }

  @Override
  public X509Certificate @Nullable [] getCertificateChain(String alias) {
    return named(alias)
        .map(identity -> identity.chain().toArray(X509Certificate[]::new))
        .orElse(null);
  }

  @Override
  public @Nullable PrivateKey getPrivateKey(String alias) {
    return named(alias).map(Identity::key).orElse(null);
  }

  @Override
  public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
    return new String[0];
  }

  @Override
  public @Nullable String chooseClientAlias(
      String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
    return null;
  }
}
