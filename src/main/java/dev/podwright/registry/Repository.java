package dev.podwright.registry;

/** One repository, as one credential sees it. */
public record Repository(String registry, String name, Credential credential) {
  /** About the most that a cache entry with this key takes in memory, without its value. */
  public int bytes() {
    return 600
        + 2
            * (registry.length()
                + name.length()
                + credential.username().length()
                + credential.password().length()
                + credential.identityToken().length());
  }
}
