package dev.podwright.signature;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * One signature, as a registry holds it.
 *
 * @param detached for {@link Format#COSIGN_TAG}, the signature over the bytes, in base64
 */
@SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
public record Envelope(Format format, byte[] bytes, String detached) {
  /** Real ones have 2 to 11 KB. */
  public static final int MAX_BYTES = 256 << 10;

  /** The forms of signature, each known by the media type of its layer. */
  public enum Format {
    NOTATION_COSE("application/cose"),
    NOTATION_JWS("application/jose+json"),
    COSIGN_BUNDLE("application/vnd.dev.sigstore.bundle.v0.3+json"),
    COSIGN_TAG("application/vnd.dev.cosign.simplesigning.v1+json");

    private final String mediaType;

    Format(String mediaType) {
      this.mediaType = mediaType;
    }

    public String mediaType() {
      return mediaType;
    }

    public static Optional<Format> of(String mediaType) {
      return Stream.of(values()).filter(format -> format.mediaType.equals(mediaType)).findFirst();
    }

    public boolean isNotation() {
      return this == NOTATION_COSE || this == NOTATION_JWS;
    }
  }
}
