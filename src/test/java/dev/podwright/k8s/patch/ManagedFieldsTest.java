package dev.podwright.k8s.patch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ManagedFieldsTest {
  /**
   * The columns are the stored spec, the manager's fields, another's, the new spec and what is
   * left.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a field that is no longer applied goes | {a: 1, b: 1} | {f:a: {}, f:b: {}} | {} | {a: 1} | {a: 1}
      a shared field stays | {a: 1} | {f:a: {}} | {f:a: {}} | {} | {a: 1}
      a default that nobody manages stays | {a: 1, b: 1} | {f:a: {}} | {} | {} | {b: 1}
      a shared map loses only the manager's keys | {m: {a: 1, b: 1}} | {f:m: {f:a: {}}} | {f:m: {f:b: {}}} | {} | {m: {b: 1}}
      an item that is no longer applied goes | {env: [{name: A}, {name: B}]} | {f:env: {'k:{"name":"A"}': {}, 'k:{"name":"B"}': {}}} | {} | {env: [{name: B}]} | {env: [{name: B}]}
      another manager's item stays | {env: [{name: A}, {name: B}]} | {f:env: {'k:{"name":"A"}': {}}} | {f:env: {'k:{"name":"B"}': {}}} | {} | {env: [{name: B}]}
      an item loses a field | {env: [{name: A, value: v}]} | {f:env: {'k:{"name":"A"}': {f:name: {}, f:value: {}}}} | {} | {env: [{name: A}]} | {env: [{name: A}]}
      a set loses a value | {finalizers: [a, b]} | {f:finalizers: {'v:"a"': {}, 'v:"b"': {}}} | {} | {finalizers: [b]} | {finalizers: [b]}
      an atomic list makes way for the applied one | {env: [{name: A}]} | {} | {f:env: {}} | {env: [{name: B}]} | {}
      """)
  void anApplyPrunesWhatOnlyItsManagerOwned(
      String name, String stored, String own, String other, String applied, String left) {
    ObjectNode object =
        Yaml.object(
            """
        metadata:
          managedFields:
          - {manager: me, operation: Apply, fieldsV1: {f:spec: %s}}
          - {manager: other, operation: Update, fieldsV1: {f:spec: %s}}
        spec: %s
        """
                .formatted(own, other, stored));
    assertThat(
            ManagedFields.of(object, "me", "")
                .prune(object, Yaml.object("spec: " + applied))
                .get("spec"))
        .isEqualTo(Yaml.object(left));
  }

  @Test
  void aManagersUpdatesAndOtherSubresourcesCountAsSomeoneElses() {
    ObjectNode object =
        Yaml.object(
            """
        metadata:
          managedFields:
          - {manager: me, operation: Update, fieldsV1: {f:a: {}}}
          - {manager: me, operation: Apply, subresource: status, fieldsV1: {f:b: {}}}
          - {manager: me, operation: Apply, fieldsV1: {f:c: {}}}
        a: 1
        b: 1
        c: 1
        """);
    assertThat(ManagedFields.of(object, "me", "").prune(object, Json.object()).propertyNames())
        .containsExactly("metadata", "a", "b");
  }
}
