package dev.podwright.registry.lookup;

import dev.podwright.registry.Repository;

/** A tag or digest in a repository. */
record Key(Repository repository, String reference) {
  boolean isDigest() {
    return reference.contains(":");
  }

  int bytes() {
    return repository.bytes() + reference.length();
  }

  Key sibling(String other) {
    return new Key(repository, other);
  }
}
