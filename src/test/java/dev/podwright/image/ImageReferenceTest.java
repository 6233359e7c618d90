package dev.podwright.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.support.Reviews;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageReferenceTest {
  @ParameterizedTest
  @CsvSource({
    "busybox, docker.io, library/busybox, latest",
    "docker.io/busybox, docker.io, library/busybox, latest",
    "index.docker.io/library/busybox, docker.io, library/busybox, latest",
    "registry-1.docker.io/busybox:1, docker.io, library/busybox, 1",
    "bitnami/redis, docker.io, bitnami/redis, latest",
    "localhost:5000/x, localhost:5000, x, latest",
    "localhost/x, localhost, x, latest",
    "localhost:5000, docker.io, library/localhost, 5000",
    "python:3.12, docker.io, library/python, 3.12",
    "my.app:1.2, docker.io, library/my.app, 1.2",
    "MCR.Microsoft.com/x:V1, mcr.microsoft.com, x, V1",
    "Registry/x, registry, x, latest",
    "mcr.microsoft.com:443/x, mcr.microsoft.com, x, latest",
    "[2001:db8::1]:5000/x:1, [2001:db8::1]:5000, x, 1",
    "[::1]/x, [::1], x, latest",
    "a_b.io/x, a_b.io, x, latest",
    "a.io/b__c/d--e/f.g_h, a.io, b__c/d--e/f.g_h, latest"
  })
  void parsesAsContainerdDoes(String text, String registry, String repository, String tag) {
    ImageReference image = ImageReference.parse(text);
    assertThat(
            List.of(image.registry(), image.repository(), image.effectiveTag(), image.toString()))
        .containsExactly(registry, repository, tag, text);
  }

  @Test
  void keepsTagAndDigestTogether() {
    ImageReference image = ImageReference.parse("a.io:5000/x:1.0@" + Reviews.DIGEST);
    assertThat(List.of(image.tag(), image.digest(), image.canonical().toString()))
        .containsExactly("1.0", Reviews.DIGEST, "a.io:5000/x@" + Reviews.DIGEST);
    assertThat(ImageReference.parse("x@" + Reviews.DIGEST).effectiveTag()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|empty",
        "Busybox|lower-case",
        "a.io/X|lower-case",
        "a.io//x|each part",
        "a.io/x/|each part",
        "a.io/../x|each part",
        "a___b|each part",
        "x:|a tag",
        "x:-1|a tag",
        "x@sha256:abc|a digest",
        "x@md5:abc|a digest",
        "https://a.io/x|scheme",
        "'x '|white space",
        "-a.io/x|host name",
        "a.io:port/x|host name",
        "mcr.microsoft.com./x|host name",
        "mcr.microsoft.com@evil.io/x|a digest",
        "a_b.io:5000/x|host name",
        "A_b.io/x|host name"
      })
  void saysWhichPartIsWrong(String text, String reason) {
    assertThatThrownBy(() -> ImageReference.parse(text))
        .isInstanceOf(InvalidReferenceException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void refusesIdsAndOverlongNames() {
    assertThat(
            Stream.of(
                    "ab".repeat(32),
                    "a.io/" + "x".repeat(256),
                    "a.".repeat(100_000) + "io/x",
                    "x:" + "1".repeat(129))
                .map(ImageReference::tryParse))
        .allMatch(Optional::isEmpty);
  }
}
