package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A Notation signature, read from either of its two encodings. Nothing in it is verified yet.
 *
 * @param headers those that the signature covers
 * @param algorithm as the encoding names it
 * @param chain the signing certificate first; never empty
 * @param timestamp an RFC 3161 token, or no bytes
 * @param signed what the signature is over
 */
@SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
record NotationEnvelope(
    JsonNode headers,
    String algorithm,
    String contentType,
    List<String> critical,
    List<X509Certificate> chain,
    byte[] timestamp,
    byte[] payload,
    byte[] signed,
    byte[] signature) {
  static final String SCHEME = "io.cncf.notary.signingScheme";
  static final String EXPIRY = "io.cncf.notary.expiry";
  static final String PLUGIN = "io.cncf.notary.verificationPlugin";
  static final String SIGNING_TIME = "io.cncf.notary.signingTime";
  private static final String TIMESTAMP = "io.cncf.notary.timestampSignature";
  private static final int MAX_CERTIFICATES = 10;

  /** CBOR's tag 18. */
  private static final byte COSE_SIGN1 = (byte) 0xd2;

  static NotationEnvelope ofJws(byte[] bytes) throws GeneralSecurityException {
    JsonNode jws = Documents.json(bytes);
    String headerText = Json.text(jws, "protected");
    String payloadText = Json.text(jws, "payload");
    JsonNode headers = Documents.json(Base64.getUrlDecoder().decode(headerText));
    return new NotationEnvelope(
        headers,
        Json.text(headers, "alg"),
        Json.text(headers, "cty"),
        Json.strings(headers.path("crit")),
        chain(jws.at("/header/x5c")),
        bytesOrNone(jws.path("header").path(TIMESTAMP)),
        Base64.getUrlDecoder().decode(payloadText),
        (headerText + "." + payloadText).getBytes(UTF_8),
        Base64.getUrlDecoder().decode(Json.text(jws, "signature")));
  }

  static NotationEnvelope ofCose(byte[] bytes) throws GeneralSecurityException {
    JsonNode cose = Documents.cbor(bytes);
    require(cose.size() == 4 && bytes[0] == COSE_SIGN1, "it is not a COSE signature");
    byte[] headerBytes = cose.path(0).binaryValue();
    byte[] payload = cose.path(2).binaryValue();
    JsonNode headers = Documents.cbor(headerBytes);
    return new NotationEnvelope(
        headers,
        headers.path("1").toString(),
        Json.text(headers, "3"),
        Json.strings(headers.path("2")),
        chain(cose.path(1).path("33")),
        bytesOrNone(cose.path(1).path(TIMESTAMP)),
        payload,
        Documents.toCbor(List.of("Signature1", headerBytes, new byte[0], payload)),
        cose.path(3).binaryValue());
  }

  /** Jackson reads bytes from CBOR's byte strings and from JSON's base64 alike. */
  private static byte[] bytesOrNone(JsonNode field) {
    return Json.isUnset(field) ? new byte[0] : field.binaryValue();
  }

  private static List<X509Certificate> chain(JsonNode list) throws GeneralSecurityException {
    require(list.isArray() && !list.isEmpty(), "it has no certificate");
    require(
        list.size() <= MAX_CERTIFICATES, "it has more than " + MAX_CERTIFICATES + " certificates");
    List<X509Certificate> chain = new ArrayList<>();
    for (JsonNode item : list) {
      chain.add(CertificateRules.read(item.binaryValue()));
    }
    return chain;
  }

  /** COSE counts seconds, and JWS writes the time out. */
  Optional<Instant> time(String header) {
    return Optional.ofNullable(headers.get(header))
        .map(
            time ->
                time.isNumber()
                    ? Instant.ofEpochSecond(time.asLong())
                    : Instant.parse(Json.text(time)));
  }
}
