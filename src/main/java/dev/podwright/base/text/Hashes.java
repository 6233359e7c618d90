package dev.podwright.base.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes, in lower-case hex digits. A digest is a hash that is written as {@code sha256:<hex>}. */
public final class Hashes {
  private Hashes() {}

  public static String sha256(String text) {
    return of("SHA-256", text.getBytes(UTF_8));
  }

  public static String of(String algorithm, byte[] bytes) {
    return HexFormat.of().formatHex(start(algorithm).digest(bytes));
  }

  /** Finishes a SHA-256 hash. */
  public static String digestOf(MessageDigest hash) {
    return "sha256:" + HexFormat.of().formatHex(hash.digest());
  }

  public static String hexOf(String digest) {
    return digest.substring(digest.indexOf(':') + 1);
  }

  public static MessageDigest start(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
