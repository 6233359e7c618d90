package dev.podwright.k8s.patch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ApplyConfigurationEditorTest {
  /** The columns are the client's configuration, the object before and after, and what is sent. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      no change adds nothing | {a: 1} | {a: 1, b: 1} | {a: 1, b: 1} | {a: 1}
      a changed field comes without its neighbours | {} | {m: {a: 1, b: 1}} | {m: {a: 2, b: 1}} | {m: {a: 2}}
      a removed field is left out | {a: 1, b: 1} | {a: 1, b: 1} | {a: 1} | {a: 1}
      a removal from what was never sent adds nothing | {} | {m: {a: 1, b: 1}} | {m: {a: 1}} | {}
      a new empty map is kept | {} | {} | {emptyDir: {}} | {emptyDir: {}}
      a changed item comes with its key alone | {} | {env: [{name: A, value: p, x: 1}, {name: B}]} | {env: [{name: A, value: q, x: 1}, {name: B}]} | {env: [{name: A, value: q}]}
      a new item keeps its place | {env: [{name: B}]} | {env: [{name: B}]} | {env: [{name: A}, {name: B}]} | {env: [{name: A}, {name: B}]}
      a removed item is left out | {env: [{name: A}, {name: B}]} | {env: [{name: A}, {name: B}]} | {env: [{name: B}]} | {env: [{name: B}]}
      a list of words goes whole | {args: [a]} | {args: [a]} | {args: [b, a]} | {args: [b, a]}
      a list with a repeated key goes whole | {} | {env: [{name: A}]} | {env: [{name: A}, {name: A}]} | {env: [{name: A}, {name: A}]}
      items with no key are paired by position | {groups: [{a: 1}]} | {groups: [{a: 1, default: 1}]} | {groups: [{a: 2, default: 1}]} | {groups: [{a: 2}]}
      """)
  void onlyTheChangesAreAdded(
      String name, String configuration, String before, String after, String sent) {
    assertThat(edit(true, configuration, before, after, "{}")).isEqualTo(Yaml.object(sent));
  }

  @Test
  void aCustomResourcesListGoesWholeWhenTheClientSentNone() {
    String after = "env: [{name: A, value: q}, {name: B}]";
    assertThat(edit(false, "{}", "env: [{name: A}, {name: B}]", after, "{}"))
        .isEqualTo(Yaml.object(after));
  }

  @Test
  void anAdditionLosesTheDefaultsThatTheManagerNeverOwned() {
    assertThat(
            edit(
                true,
                "{}",
                "{}",
                "containers: [{name: a, image: x, imagePullPolicy: Always}, {name: b}]",
                "f:containers: {'k:{\"name\":\"a\"}': {f:name: {}, f:image: {}}}"))
        .isEqualTo(Yaml.object("containers: [{name: a, image: x}]"));
  }

  private static ObjectNode edit(
      boolean builtIn, String configuration, String before, String after, String owned) {
    return new ApplyConfigurationEditor(builtIn)
        .edit(
            Yaml.object(configuration),
            Yaml.object(before),
            Yaml.object(after),
            Yaml.object(owned));
  }
}
