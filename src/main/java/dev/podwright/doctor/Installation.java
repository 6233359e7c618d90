package dev.podwright.doctor;

import static dev.podwright.doctor.Diagnosis.failed;
import static dev.podwright.doctor.Diagnosis.ok;
import static dev.podwright.doctor.Diagnosis.warning;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.base.text.Text;
import dev.podwright.catalog.Catalog;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Permission;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.policy.PolicyType;
import dev.podwright.review.store.InstalledCrds;
import dev.podwright.tls.Issuer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The checks that read the installation's objects, and create nothing. */
record Installation(Cluster cluster, String namespace) {
  static final String UPGRADE = "Run `helm upgrade --install` again, with your values.";
  private static final Duration EXPIRY_WARNING = Duration.ofDays(7);
  private static final Resource DEPLOYMENTS = new Resource("apps/v1", "Deployment", "deployments");
  private static final Resource LEASES = new Resource("coordination.k8s.io/v1", "Lease", "leases");
  private static final String WEBHOOK = "podwright-webhook";
  private static final String CONTROLLER = "podwright-controller";

  /** A permission without which a service account cannot do its work. */
  private record Need(String account, String verb, String group, String resource) {}

  Optional<JsonNode> get(Resource resource, String in, String name) {
    return Cluster.await(cluster.get(Cluster.path(resource, in, name)));
  }

  Optional<JsonNode> webhookDeployment() {
    return deployment("podwright");
  }

  Optional<JsonNode> deployment(String name) {
    return get(DEPLOYMENTS, namespace, name);
  }

  private static List<String> plurals() {
    return Catalog.STANDARD.policyTypes().stream().map(PolicyType::plural).toList();
  }

  Diagnosis crds(String check) {
    return InstalledCrds.whatIsOutdated(cluster, Catalog.STANDARD.policyTypes())
        .map(problem -> failed(check, problem, InstalledCrds.REMEDY))
        .orElseGet(() -> ok(check, "All kinds are installed, and are current."));
  }

  List<JsonNode> webhooks(Resource resource) {
    return get(resource, "", "podwright").stream()
        .flatMap(configuration -> configuration.path("webhooks").valueStream())
        .toList();
  }

  Diagnosis registration(String check) {
    for (Resource resource : List.of(Resource.MUTATING_WEBHOOKS, Resource.VALIDATING_WEBHOOKS)) {
      List<JsonNode> webhooks = webhooks(resource);
      if (webhooks.isEmpty()) {
        return failed(
            check,
            "There is no " + resource.kind() + " named podwright, so workloads are not reviewed.",
            UPGRADE);
      }
      String target = Json.text(webhooks.get(0), "clientConfig", "service", "namespace");
      if (!target.equals(namespace)) {
        return failed(
            check,
            "The " + resource.kind() + " points to namespace " + Text.quote(target) + ".",
            "Give that to --system-namespace. If Podwright is not there: " + UPGRADE);
      }
      if (Json.text(webhooks.get(0), "failurePolicy").equals("Ignore")) {
        return warning(
            check,
            "While no replica answers, workloads are admitted unreviewed.",
            "Set webhook.failurePolicy=Fail, unless you mean that.");
      }
    }
    return ok(check, "Both webhook configurations point to this installation.");
  }

  Diagnosis replicas(String check) {
    int ready =
        webhookDeployment()
            .map(found -> found.path("status").path("readyReplicas").intValue(0))
            .orElse(-1);
    String look =
        "See `kubectl -n "
            + namespace
            + " describe pods` and their logs. If there are none, raise the chart's replicas.";
    return ready < 0
        ? failed(
            check,
            "There is no Deployment " + namespace + "/podwright.",
            "Give its namespace to --system-namespace. If it is not installed: " + UPGRADE)
        : ready == 0
            ? failed(check, "No replica is ready.", look)
            : ready == 1
                ? warning(
                    check,
                    "One replica is ready, so a restart stops new workloads.",
                    "Run two or more. " + look)
                : ok(check, ready + " replicas are ready.");
  }

  Diagnosis certificate(String check) {
    boolean selfManaged = webhookDeployment().filter(Installation::hasCertificateFile).isEmpty();
    String name = selfManaged ? "podwright-tls" : "podwright-serving";
    String remedy =
        selfManaged
            ? "A running replica fixes this within seconds. See its log, and the RBAC check."
            : "See `kubectl -n " + namespace + " describe certificate podwright-serving`.";
    try {
      X509Certificate serving =
          Pem.certificates(
                  Cluster.await(cluster.get(Secrets.path(namespace, name)))
                      .map(Secrets::data)
                      .orElse(Map.of())
                      .getOrDefault("tls.crt", ""))
              .get(0);
      for (JsonNode webhook :
          Stream.concat(
                  webhooks(Resource.MUTATING_WEBHOOKS).stream(),
                  webhooks(Resource.VALIDATING_WEBHOOKS).stream())
              .toList()) {
        if (!trusts(Secrets.decode(Json.text(webhook, "clientConfig", "caBundle")), serving)) {
          return failed(
              check,
              "The caBundle of "
                  + Json.text(webhook, "name")
                  + " lacks the CA of the serving certificate.",
              remedy);
        }
      }
      Instant end = serving.getNotAfter().toInstant();
      return end.isBefore(Instant.now())
          ? failed(check, "It expired at " + end + ".", remedy)
          : end.isBefore(Instant.now().plus(EXPIRY_WARNING))
              ? warning(check, "It expires at " + end + ".", remedy)
              : ok(check, "It is trusted, and valid until " + end + ".");
    } catch (GeneralSecurityException e) {
      return failed(
          check, "The Secret " + namespace + "/" + name + " has no usable certificate.", remedy);
    }
  }

  /** Whether the webhook is started with {@code --tls-cert}, as it is with cert-manager. */
  static boolean hasCertificateFile(JsonNode deployment) {
    return hasOption(deployment, "--tls-cert");
  }

  static boolean hasOption(JsonNode deployment, String option) {
    return deployment
        .at("/spec/template/spec/containers")
        .valueStream()
        .flatMap(container -> Json.strings(container.path("args")).stream())
        .anyMatch(argument -> argument.split("=", 2)[0].equals(option));
  }

  private static boolean trusts(String bundle, X509Certificate serving) {
    try {
      return Pem.certificates(bundle).stream()
          .anyMatch(authority -> Issuer.isSignedBy(serving, authority));
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  Diagnosis permissions(String check) {
    List<Need> needed =
        new ArrayList<>(
            List.of(
                new Need(WEBHOOK, "watch", "", "namespaces"),
                new Need(WEBHOOK, "create", "events.k8s.io", "events"),
                new Need(WEBHOOK, "watch", Api.GROUP, "sourcebundles"),
                new Need(WEBHOOK, "get", "trainer.kubeflow.org", "trainjobs"),
                new Need(CONTROLLER, "watch", "", "pods"),
                new Need(CONTROLLER, "watch", Api.GROUP, "sourcebundles"),
                new Need(CONTROLLER, "create", "events.k8s.io", "events")));
    plurals().forEach(plural -> needed.add(new Need(WEBHOOK, "watch", Api.GROUP, plural)));
    List<String> lacking = new ArrayList<>();
    for (Need need : needed) {
      if (!new Permission(need.verb(), need.group(), need.resource(), "")
          .isHeldBy("system:serviceaccount:" + namespace + ":" + need.account(), cluster)) {
        lacking.add(need.account() + " may not " + need.verb() + " " + need.resource());
      }
    }
    return lacking.isEmpty()
        ? ok(check, "Both service accounts have their essential permissions.")
        : failed(
            check,
            String.join("; ", lacking) + ".",
            UPGRADE + " That restores the roles and their bindings.");
  }

  Diagnosis policies(String check) {
    List<String> unusable = new ArrayList<>();
    List<String> notable = new ArrayList<>();
    int count = 0;
    for (PolicyType<?> kind : Catalog.STANDARD.policyTypes()) {
      if (kind.has(PolicyType.Trait.NAMESPACED)) {
        continue; // A team's mistake is no fault of the installation.
      }
      for (JsonNode policy :
          Cluster.await(
              cluster.list("apis/" + Api.API_VERSION + "/" + kind.plural(), any -> true))) {
        String id = kind.kind() + "/" + Meta.name(policy) + ": ";
        count++;
        if (policy.path("status").path("observedGeneration").longValue(0)
            != Meta.generation(policy)) {
          unusable.add(id + "Its current spec has not been loaded.");
        }
        policy
            .path("status")
            .path("conditions")
            .valueStream()
            .filter(condition -> Json.text(condition, "status").equals("False"))
            .forEach(
                condition ->
                    (Json.text(condition, "reason").equals("Unusable") ? unusable : notable)
                        .add(id + Json.text(condition, "message")));
      }
    }
    return !unusable.isEmpty()
        ? failed(check, String.join(" ", unusable), "Fix the policy, or see the replicas' logs.")
        : !notable.isEmpty()
            ? warning(check, String.join(" ", notable), "See `kubectl get podwright`.")
            : count == 0
                ? warning(
                    check,
                    "There are none, so every workload is admitted as it is.",
                    "Start with policies/starter.")
                : ok(check, Text.count(count, "policy is", "policies are") + " loaded.");
  }

  Diagnosis controller(String check) {
    return get(LEASES, namespace, "podwright-controller")
            .filter(lease -> !Json.text(lease, "spec", "holderIdentity").isEmpty())
            .flatMap(lease -> Json.instant(lease.path("spec").path("renewTime")))
            .filter(time -> time.isAfter(Instant.now().minusSeconds(60)))
            .isPresent()
        ? ok(check, "It has a leader.")
        : failed(
            check,
            "It has no leader, so nothing is staged, pre-pulled or scanned.",
            "See `kubectl -n "
                + namespace
                + " logs deployment/podwright-controller`, and the chart's controller.replicas.");
  }
}
