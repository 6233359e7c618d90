package dev.podwright.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import tools.jackson.databind.node.ObjectNode;

class PolicyIndexTest {
  private static final List<String> CONDITIONS =
      List.of(
          "namespaces: [a, team-1]",
          "namespaces: ['team-*']",
          "namespaces: ['*-1', b]",
          "podSelector: {matchLabels: {app: x, k: v}}",
          "podSelector: {matchExpressions: [{key: k, operator: NotIn, values: [v]}, {key: app, operator: In, values: [x, z]}]}",
          "nodeSelector: {pool: x}",
          "namespaceSelector: {matchLabels: {tier: x}}",
          "namespaceSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}");

  @Property(seed = "1", tries = 100)
  void itFindsJustWhatLookingAtEveryPolicyFinds(@ForAll Random random) {
    Policies policies =
        Yaml.policies(
            IntStream.range(0, 20)
                .mapToObj(
                    i ->
                        Yaml.hook(
                            "h" + i,
                            "script: x\nmatch: {"
                                + String.join(
                                    ", ",
                                    random
                                        .ints(random.nextInt(3), 0, CONDITIONS.size())
                                        .mapToObj(CONDITIONS::get)
                                        .collect(
                                            Collectors.toMap(
                                                text -> text.split(":", 2)[0],
                                                text -> text,
                                                (one, other) -> one))
                                        .values())
                                + "}"))
                .toArray(String[]::new));
    Supplier<String> value = () -> List.of("x", "z", "v").get(random.nextInt(3));
    ObjectNode pod = Yaml.pod("nodeSelector: {pool: " + value.get() + "}\ncontainers: [{name: a}]");
    pod.withObject("/metadata/labels").put("app", value.get()).put("k", value.get());
    PodTemplate template = WorkloadKinds.POD.templates(pod).get(0);
    Map<String, String> labels = Map.of(random.nextBoolean() ? "tier" : "other", value.get());
    for (String namespace : List.of("a", "b", "team", "team-", "team-1")) {
      assertThat(
              policies.selecting(new SelectionTarget(namespace, () -> labels, template), List.of()))
          .isEqualTo(
              policies.all().stream()
                  .filter(
                      policy ->
                          policy
                              .header()
                              .selector()
                              .selects(new SelectionTarget(namespace, () -> labels, template)))
                  .toList());
    }
  }
}
