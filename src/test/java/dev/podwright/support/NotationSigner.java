package dev.podwright.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.SignedImage;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.bouncycastle.util.Arrays;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.cbor.CBORGenerator;
import tools.jackson.dataformat.cbor.CBORMapper;

/** Makes Notation envelopes. Its fields hold what a good one has, and a test may spoil them. */
public final class NotationSigner {
  public static final String SCHEME = "io.cncf.notary.signingScheme";
  public static final String EXPIRY = "io.cncf.notary.expiry";
  public static final String SIGNING_TIME = "io.cncf.notary.signingTime";
  public static final String MCR_SUBJECT =
      "CN=Microsoft SCD Products RSA Signing,O=Microsoft Corporation,L=Redmond,ST=Washington,C=US";

  private static final String TIMESTAMP = "io.cncf.notary.timestampSignature";
  private static final Map<String, Integer> COSE_NUMBERS =
      Map.of("PS256", -37, "PS384", -38, "PS512", -39, "ES256", -7, "ES384", -35, "ES512", -36);

  /** The roots behind {@link #likeMcr()}. */
  public static final Authority ROOT = Authority.root("CN=Supply Chain Root,O=Example,C=US");

  public static final Authority TIMESTAMP_ROOT = Authority.root("CN=Timestamp Root,O=Example,C=US");

  public final Map<String, Object> headers =
      new LinkedHashMap<>(Map.of(SCHEME, "notary.x509", SIGNING_TIME, Authority.LONG_AGO));
  public final List<String> critical = new ArrayList<>(List.of(SCHEME));
  public String contentType = "application/vnd.cncf.notary.payload.v1+json";
  public String algorithm = "ES256";
  public List<X509Certificate> chain;

  /** Gives the token for a signature; or null, for none. */
  public UnaryOperator<byte[]> timestamp;

  private final Authority signer;

  public NotationSigner(Authority signer) {
    this.signer = signer;
    this.chain = signer.chain();
  }

  /** PS384, a chain of three whose leaf has expired, and a timestamp from when it had not. */
  public static NotationSigner likeMcr() {
    Instant signed = Instant.parse("2025-04-01T00:00:00Z");
    Authority leaf =
        ROOT.issue(new Authority.Request("CN=Products CA,O=Example,C=US").asAuthority())
            .issue(
                new Authority.Request(MCR_SUBJECT)
                    .with(it -> it.keys = Authority.rsaKeys(3072))
                    .with(it -> it.until = signed.plus(Duration.ofDays(200))));
    Authority timestamper =
        TIMESTAMP_ROOT.issue(new Authority.Request("CN=Timestamp CA").asAuthority()).timestamper();
    return new NotationSigner(leaf)
        .with(it -> it.algorithm = "PS384")
        .with(it -> it.timestamp = signature -> timestamper.timestamp(signature, signed));
  }

  /** The {@code notation} field of a policy that trusts {@link #likeMcr()}. */
  public static ObjectNode mcrTrust() {
    return Json.object()
        .put("roots", ROOT.pem())
        .put("timestampRoots", TIMESTAMP_ROOT.pem())
        .set("subjects", Json.array(List.of(MCR_SUBJECT)));
  }

  public NotationSigner with(Consumer<NotationSigner> change) {
    change.accept(this);
    return this;
  }

  public Envelope sign(Envelope.Format format, SignedImage image) {
    ObjectNode payload = Json.object();
    payload
        .putObject("targetArtifact")
        .put("mediaType", image.mediaType())
        .put("digest", image.digest())
        .put("size", image.size());
    try {
      return new Envelope(
          format,
          format == Envelope.Format.NOTATION_COSE
              ? cose(Json.bytes(payload))
              : jws(Json.bytes(payload)),
          "");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private byte[] jws(byte[] payload) throws GeneralSecurityException {
    ObjectNode signedHeaders =
        Json.object()
            .put("alg", algorithm)
            .put("cty", contentType)
            .set("crit", Json.array(critical));
    headers.forEach((name, value) -> signedHeaders.put(name, value.toString()));
    Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
    ObjectNode jws =
        Json.object()
            .put("payload", base64.encodeToString(payload))
            .put("protected", base64.encodeToString(Json.bytes(signedHeaders)));
    byte[] signature =
        signature((Json.text(jws, "protected") + "." + Json.text(jws, "payload")).getBytes(UTF_8));
    ObjectNode header = jws.put("signature", base64.encodeToString(signature)).putObject("header");
    for (X509Certificate certificate : chain) {
      header.withArray("/x5c").add(certificate.getEncoded());
    }
    if (timestamp != null) {
      header.put(TIMESTAMP, timestamp.apply(signature));
    }
    return Json.bytes(jws);
  }

  private byte[] cose(byte[] payload) throws GeneralSecurityException {
    Map<Object, Object> signedHeaders = new LinkedHashMap<>(headers);
    signedHeaders.putAll(Map.of(1, COSE_NUMBERS.get(algorithm), 2, critical, 3, contentType));
    byte[] encoded = cbor(signedHeaders);
    byte[] signature = signature(cbor(List.of("Signature1", encoded, new byte[0], payload)));
    List<byte[]> certificates = new ArrayList<>();
    for (X509Certificate certificate : chain) {
      certificates.add(certificate.getEncoded());
    }
    Map<Object, Object> unsigned = new LinkedHashMap<>(Map.of(33, certificates));
    if (timestamp != null) {
      unsigned.put(TIMESTAMP, timestamp.apply(signature));
    }
    return Arrays.prepend(cbor(List.of(encoded, unsigned, payload, signature)), (byte) 0xd2);
  }

  private static byte[] cbor(Object value) {
    var bytes = new ByteArrayOutputStream();
    try (var out = (CBORGenerator) new CBORMapper().createGenerator(bytes)) {
      write(out, value);
    }
    return bytes.toByteArray();
  }

  /** With the numeric labels and the tagged times that a mapper would not write. */
  private static void write(CBORGenerator out, Object value) {
    if (value instanceof Map<?, ?> map) {
      out.writeStartObject(map, map.size());
      map.forEach(
          (label, item) -> {
            var unused =
                label instanceof Integer number
                    ? out.writePropertyId(number)
                    : out.writeName(label.toString());
            write(out, item);
          });
      out.writeEndObject();
    } else if (value instanceof List<?> list) {
      out.writeStartArray(list, list.size());
      list.forEach(item -> write(out, item));
      out.writeEndArray();
    } else if (value instanceof Instant time) {
      out.writeTag(1);
      out.writeNumber(time.getEpochSecond());
    } else {
      out.writePOJO(value);
    }
  }

  private byte[] signature(byte[] signed) throws GeneralSecurityException {
    int bits = Integer.parseInt(algorithm.substring(2));
    boolean rsa = algorithm.startsWith("PS");
    Signature signature =
        Signature.getInstance(rsa ? "RSASSA-PSS" : "SHA" + bits + "withECDSAinP1363Format");
    if (rsa) {
      signature.setParameter(
          new PSSParameterSpec(
              "SHA-" + bits, "MGF1", new MGF1ParameterSpec("SHA-" + bits), bits / 8, 1));
    }
    signature.initSign(signer.keys().getPrivate());
    signature.update(signed);
    return signature.sign();
  }
}
