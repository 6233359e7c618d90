package dev.podwright.registry;

import dev.podwright.registry.credentials.Credential;

/** One repository, as one credential sees it. */
record Repository(String registry, String name, Credential credential) {}
