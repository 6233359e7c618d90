package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.bench.Load;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** What verifying costs on the test cluster. Run by src/test/bench/run. */
@Installed(Testbed.OPTIONS_OFF)
class SignatureBenchmark extends OnInstallation {
  private static final int ROUNDS = 9;
  private static final String VERIFICATIONS = "podwright_signature_verifications_total";

  @TempDir Path folder;

  @Test
  void aVerifiedImageBesideAnUnverifiedOne() throws IOException {
    var signer = new Signer(cluster, folder);
    List<String> names = List.of("plain", "pinned", "signed");
    names.forEach(name -> images.push(namespace + "/" + name, true, Map.of()));
    signer.signLikeMcr(namespace + "/signed");
    applyPolicies(
        Yaml.imagePolicy(
            "signed",
            signer.verifying(cluster.registry() + "/podwright-test/" + namespace + "/signed")),
        Yaml.imagePolicy(
            "pinned", "pinDigest: true\nmatch: {podSelector: {matchLabels: {app: pinned}}}"));

    List<Double> before = cluster.metric(VERIFICATIONS);
    String signed = images.reference(namespace + "/signed");
    assertThat(inParallel(1000, i -> Yaml.image(submit(Yaml.podOf(signed)))))
        .containsOnly(signed + "@" + images.digest(namespace + "/signed"));
    System.out.println(
        "Verifications by replica, before and after 1,000 pods of one new image: "
            + before
            + " "
            + cluster.metric(VERIFICATIONS));

    kubectl(
            "create",
            "rolebinding",
            "load",
            "--clusterrole=edit",
            "--serviceaccount=" + namespace + ":default")
        .ok();
    List<Load> loads = new ArrayList<>();
    for (String name : names) {
      loads.add(load(name));
    }
    loads.forEach(load -> load.rate(30));
    List<List<Double>> rates = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (int round = 0; round < ROUNDS * names.size(); round++) {
      rates.get(round % names.size()).add(loads.get(round % names.size()).rate(4));
    }
    System.out.printf(
        "Dry-run creates a second: %.0f unverified, %.0f unverified and pinned, %.0f verified %s%n",
        Load.median(rates.get(0)), Load.median(rates.get(1)), Load.median(rates.get(2)), rates);
  }

  /** The benchmark's training pod, with this image in every container. */
  private Load load(String name) throws IOException {
    ObjectNode pod =
        (ObjectNode)
            Json.MAPPER.readTree(Path.of("src/test/bench/review.json")).at("/request/object");
    pod.withObject("/metadata").retain("generateName").putObject("labels").put("app", name);
    pod.findParents("image")
        .forEach(
            container ->
                ((ObjectNode) container).put("image", images.reference(namespace + "/" + name)));
    assertThat(Yaml.image(dryRun(pod)).contains("@")).isEqualTo(!name.equals("plain"));
    return new Load(
        "https://"
            + cluster.pushRegistry()
            + ":6443/api/v1/namespaces/"
            + namespace
            + "/pods?dryRun=All",
        Files.writeString(folder.resolve(name + ".json"), pod.toString()),
        List.of("Authorization: Bearer " + kubectl("create", "token", "default").ok().strip()));
  }
}
