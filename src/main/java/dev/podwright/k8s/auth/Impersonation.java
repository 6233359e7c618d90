package dev.podwright.k8s.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.BadInputException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The identity that requests ask the API server to act as. What is not set is empty. */
public record Impersonation(
    String user, List<String> groups, String uid, Map<String, List<String>> extra) {
  public static final Impersonation NONE = new Impersonation("", List.of(), "", Map.of());

  /** The user's {@code as} fields, each replaced by its flag if that is given, as in kubectl. */
  static Impersonation of(KubeconfigEntry user, Impersonation flags) {
    KubeconfigEntry extras = user.map("as-user-extra");
    var configured =
        new Impersonation(
            user.text("as"),
            user.strings("as-groups"),
            user.text("as-uid"),
            extras.node().propertyNames().stream()
                .collect(Collectors.toMap(key -> key, extras::strings)));
    if (configured.hasControlCharacter()) {
      throw user.problem(
          "as",
          "the identity has a line break or another control character. Remove it from the `as` fields.");
    }
    if (flags.hasControlCharacter()) {
      throw new BadInputException(
          "--as, --as-group or --as-uid has a line break or another control character. Remove it.");
    }
    var merged =
        new Impersonation(
            flags.user.isEmpty() ? configured.user : flags.user,
            flags.groups.isEmpty() ? configured.groups : flags.groups,
            flags.uid.isEmpty() ? configured.uid : flags.uid,
            configured.extra);
    if (merged.user.isEmpty() && !merged.equals(NONE)) {
      throw flags.equals(NONE)
          ? user.problem(
              "as",
              "is required with as-groups, as-uid or as-user-extra. Name the user to impersonate.")
          : new BadInputException(
              "--as is required with --as-group or --as-uid. Name the user to impersonate.");
    }
    return merged;
  }

  /** The Impersonate headers. A name repeats for each value of a list. */
  public List<Map.Entry<String, String>> headers() {
    List<Map.Entry<String, String>> headers = new ArrayList<>();
    // Netty writes one byte for each character, and the API server reads the bytes as UTF-8.
    BiConsumer<String, String> add =
        (name, value) ->
            headers.add(
                Map.entry("Impersonate-" + name, new String(value.getBytes(UTF_8), ISO_8859_1)));
    if (!user.isEmpty()) {
      add.accept("User", user);
    }
    if (!uid.isEmpty()) {
      add.accept("Uid", uid);
    }
    groups.forEach(group -> add.accept("Group", group));
    extra.forEach(
        (key, values) ->
            values.forEach(
                value ->
                    add.accept(
                        "Extra-" + URLEncoder.encode(key, UTF_8).replace("+", "%20"), value)));
    return headers;
  }

  private boolean hasControlCharacter() {
    return headers().stream()
        .flatMapToInt(header -> header.getValue().chars())
        .anyMatch(c -> c < ' ' || c == 0x7f);
  }
}
