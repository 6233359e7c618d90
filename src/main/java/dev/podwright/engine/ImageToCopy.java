package dev.podwright.engine;

import java.util.Optional;

/**
 * An image that is refused, or that its mirror lacks.
 *
 * @param target where the rewrite rules look for it; empty when a copy would not help
 * @param checked false when the mirror was not asked, or gave no answer
 */
public record ImageToCopy(String source, Optional<String> target, boolean checked) {}
