package dev.podwright.cluster;

import static java.util.Comparator.comparing;

import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.MethodOrdererContext;

/**
 * Puts a class's tests with the same {@link Installed} flags side by side, after those that have
 * none.
 */
final class InstallationOrder implements MethodOrderer {
  /** The flags of the first of these that has any. */
  static List<String> flagsOf(AnnotatedElement... elements) {
    return Stream.of(elements)
        .map(element -> element.getAnnotation(Installed.class))
        .filter(Objects::nonNull)
        .findFirst()
        .map(installed -> List.of(installed.value()))
        .orElse(List.of());
  }

  @Override
  public void orderMethods(MethodOrdererContext context) {
    context
        .getMethodDescriptors()
        .sort(comparing(test -> String.join(" ", flagsOf(test.getMethod()))));
  }
}
