package dev.podwright.base.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps a URL's user and query, either of which may be a credential, out of a message. */
public final class UrlSecrets {
  private static final Pattern USER = Pattern.compile("//([^/?#\\s]*@)");
  private static final Pattern QUERY = Pattern.compile("(://[^?#\\s]*+)[?#][^\\s\"']*");

  private UrlSecrets() {}

  /** Removes them from every URL in the text. Those of {@code url} go wherever they stand. */
  public static String remove(String text, String url) {
    String rest = text;
    String[] halves = url.split("(?=[?#])", 2);
    if (halves.length == 2 && halves[1].length() > 1) {
      rest = rest.replace(halves[1], "");
    }
    Matcher user = USER.matcher(url);
    if (user.find()) {
      rest = rest.replace(user.group(1), "");
    }
    return USER.matcher(QUERY.matcher(rest).replaceAll("$1")).replaceAll("//");
  }
}
