package dev.podwright.image;

import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The parts of a reference, by the grammar of the distribution project, which containerd uses. */
final class Grammar {
  static final String DOCKER_HUB = "docker.io";
  static final String LIBRARY = "library";

  /** Above the longest valid reference. */
  static final int MAX_LENGTH = 1024;

  private static final int MAX_TAG_LENGTH = 128;
  private static final Pattern ADDRESS = Pattern.compile("\\[[a-fA-F0-9:]+]");
  private static final Pattern DIGEST =
      Pattern.compile("sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}");

  private Grammar() {}

  /** A name with its tag and digest split off. Those that are absent are empty. */
  record Parts(String name, String tag, String digest) {}

  static Parts split(String text) {
    require(!text.isEmpty(), "it is empty");
    require(text.length() <= MAX_LENGTH, "it is longer than " + MAX_LENGTH + " characters");
    require(!text.contains("://"), "it must not start with a scheme such as https://");
    require(all(text, c -> !Character.isWhitespace(c)), "it contains white space");
    String name = text;
    String digest = "";
    int at = name.indexOf('@');
    if (at >= 0) {
      digest = name.substring(at + 1);
      require(isDigest(digest), "a digest is sha256: and 64 lower-case hex digits");
      name = name.substring(0, at);
    }
    String tag = "";
    int colon = name.lastIndexOf(':');
    if (colon > name.lastIndexOf('/')) {
      tag = name.substring(colon + 1);
      require(
          isTag(tag),
          "a tag is 1 to 128 letters, digits, '_', '.' and '-', and starts with neither '.' nor '-'");
      name = name.substring(0, colon);
    }
    return new Parts(name, tag, digest);
  }

  static boolean isDigest(String text) {
    return DIGEST.matcher(text).matches();
  }

  /** Whether the text before the first slash names a registry, and not a Docker Hub account. */
  static boolean namesRegistry(String first) {
    return first.contains(".")
        || first.contains(":")
        || first.equals("localhost")
        || !first.equals(first.toLowerCase(Locale.ROOT));
  }

  static void checkHost(String host) {
    // The grammar reads `my_registry.io` as a part of the path, and containerd then pulls from it.
    if (host.contains("_") && host.equals(host.toLowerCase(Locale.ROOT)) && isPath(host)) {
      return;
    }
    int colon = host.lastIndexOf(':');
    boolean hasPort = colon > host.lastIndexOf(']');
    String name = hasPort ? host.substring(0, colon) : host;
    require(
        (name.startsWith("[") ? ADDRESS.matcher(name).matches() : isDomain(name))
            && (!hasPort
                || (colon + 1 < host.length() && all(host.substring(colon + 1), Grammar::isDigit))),
        "its registry is not a host name with an optional port");
  }

  static void checkPath(String path) {
    require(path.length() <= 255, "its repository is longer than 255 characters");
    require(path.equals(path.toLowerCase(Locale.ROOT)), "its repository must be lower-case");
    require(
        isPath(path),
        "each part of its repository is letters and digits, joined by '.', '_' or '-'");
  }

  // Every image of every review passes these, in a fifth of the time that regular expressions take.

  private static boolean isTag(String tag) {
    return !tag.isEmpty()
        && tag.length() <= MAX_TAG_LENGTH
        && tag.charAt(0) != '.'
        && tag.charAt(0) != '-'
        && all(tag, c -> isAlphanumeric(c) || c == '_' || c == '.' || c == '-');
  }

  private static boolean isDomain(String name) {
    return isJoined(name, joint -> joint.equals(".") || all(joint, c -> c == '-'));
  }

  private static boolean isPath(String path) {
    return isJoined(
        path,
        joint ->
            switch (joint) {
              case "/", ".", "_", "__" -> true;
              default -> all(joint, c -> c == '-');
            });
  }

  /** Whether it is runs of letters and digits, with only these joints between them. */
  private static boolean isJoined(String text, Predicate<String> isJoint) {
    int jointStart = 0;
    for (int i = 0; i < text.length(); i++) {
      if (isAlphanumeric(text.charAt(i))) {
        if (jointStart < i && (jointStart == 0 || !isJoint.test(text.substring(jointStart, i)))) {
          return false;
        }
        jointStart = i + 1;
      }
    }
    return jointStart > 0 && jointStart == text.length();
  }

  private static boolean all(String text, IntPredicate test) {
    for (int i = 0; i < text.length(); i++) {
      if (!test.test(text.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isAlphanumeric(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c);
  }

  /** One spelling for each registry, so that no other spelling slips past a rule. */
  static String canonicalHost(String host) {
    String lower = host.toLowerCase(Locale.ROOT);
    String plain = lower.endsWith("443") ? lower.replaceFirst(":0*443$", "") : lower;
    return switch (plain) {
      case "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com" -> DOCKER_HUB;
      default -> plain;
    };
  }

  static String suffix(String tag, String digest) {
    return (tag.isEmpty() ? "" : ":" + tag) + (digest.isEmpty() ? "" : "@" + digest);
  }

  static void require(boolean condition, String reason) {
    if (!condition) {
      throw new InvalidReferenceException(reason);
    }
  }
}
