package dev.podwright.images;

import static dev.podwright.support.Reviews.DIGEST;
import static dev.podwright.support.Reviews.OTHER_DIGEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.catalog.Catalog;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Outcome;
import dev.podwright.engine.Stage;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.policy.UnreadablePolicy;
import dev.podwright.support.Authority;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.OciArtifact;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class SignatureCheckTest {
  private static final String KEY = Authority.pem(Authority.ecKeys(256).getPublic());
  private static final String MCR = NotationSigner.MCR_SUBJECT;
  private static final String COSIGN = "cosign: {publicKeys: " + Json.array(List.of(KEY)) + "}";
  private static final String NOTATION = "notation: " + NotationSigner.mcrTrust();
  private static final String AT = "ImagePolicy/signed: spec.containers[0].image: ";

  private static String policy(String entry, String more) {
    return Yaml.imagePolicy("signed", "verify: [{images: [a.test/team], " + entry + "}]\n" + more);
  }

  private static Reviews under(String... policies) {
    return Reviews.under(policies)
        .withImage("a.test/team/good:1", DIGEST, KEY)
        .withImage("a.test/team/bare:1", DIGEST)
        .withImage("a.test/team/other:1", DIGEST, MCR);
  }

  @Test
  void theDigestThatWasVerifiedIsTheOneThatRunsAndNothingSaysThatItWas() {
    ObjectNode pod = under(policy(COSIGN, "")).create(Yaml.podOf("a.test/team/good:1")).admitted();
    assertThat(Yaml.image(pod)).isEqualTo("a.test/team/good:1@" + DIGEST);
    assertThat(pod.at("/metadata/annotations").propertyNames())
        .containsExactlyInAnyOrder(Annotations.ORIGINAL_IMAGES, Annotations.MUTATED_BY);

    Yaml.container(pod).put("image", "a.test/team/good:1@" + OTHER_DIGEST);
    assertThat(
            under(policy(COSIGN, ""))
                .withImage("a.test/team/good:2", OTHER_DIGEST)
                .create(pod)
                .denials())
        .singleElement()
        .asString()
        .contains("is unsigned");
  }

  @Test
  void unsignedWrongSignerAndCouldNotAskAreDifferentMessages() {
    Reviews reviews = under(policy(COSIGN, ""));
    assertThat(reviews.create(Yaml.podOf("a.test/team/bare@" + DIGEST)).denials())
        .containsExactly(
            AT
                + "\"a.test/team/bare@"
                + DIGEST
                + "\" is unsigned: it has no cosign signature (looked in a.test/team/bare). Use a signed image. If this is a copy of one, ask your platform team to copy its signatures too, or to set a signatureSource.");
    assertThat(reviews.create(Yaml.podOf("a.test/team/other:1")).denials())
        .singleElement()
        .asString()
        .contains("has the wrong signer");
    reviews.withOutageOf("a.test");
    for (String image : List.of("a.test/team/good:1", "a.test/team/good@" + DIGEST)) {
      assertThat(reviews.create(Yaml.podOf(image)).denials())
          .singleElement()
          .asString()
          .contains(
              "could not be verified, because a.test could not be reached",
              "Submit it again shortly.");
    }
  }

  @Test
  void aTagThatAnotherWebhookPutsInAfterwardsIsRefused() {
    assertThat(
            under(policy(COSIGN, ""))
                .review(Stage.VALIDATE, null, Yaml.podOf("a.test/team/good:1"))
                .denials())
        .singleElement()
        .asString()
        .contains("is not pinned to a digest");
  }

  @Test
  void everyImageOfAPodIsVerifiedAndOthersAreNotLookedUp() {
    Reviews reviews = under(policy(COSIGN, ""));
    ObjectNode pod =
        Yaml.pod(
            """
            initContainers: [{name: init, image: "a.test/team/bare:1"}]
            containers: [{name: main, image: "A.test:443/team/bare:1"}, {name: free, image: "a.test/teamwork:1"}]
            volumes: [{name: weights, image: {reference: "a.test/team/bare:1"}}]
            """);
    assertThat(reviews.create(pod).denials())
        .hasSize(3)
        .allMatch(denial -> denial.contains("is unsigned"));
    assertThat(reviews.lookedUp).noneMatch(image -> image.contains("teamwork"));
    for (String kind : List.of("Job", "Deployment", "CronJob")) {
      assertThat(reviews.create(Yaml.workload(kind, Yaml.podOf("a.test/team/bare:1"))).denials())
          .as(kind)
          .hasSize(1);
    }
  }

  @Test
  void anUpdateIsJudgedOnTheImagesThatItChanges() {
    Reviews reviews = under(policy(COSIGN, ""));
    ObjectNode stored = Yaml.podOf("a.test/team/bare:1");
    ObjectNode debugged = stored.deepCopy();
    ObjectNode debug =
        Yaml.spec(debugged)
            .putArray("ephemeralContainers")
            .addObject()
            .put("name", "d")
            .put("image", "a.test/team/good:1");
    assertThat(
            reviews
                .update(stored, debugged)
                .admitted()
                .at("/spec/ephemeralContainers/0/image")
                .stringValue())
        .endsWith(DIGEST);
    debug.put("image", "a.test/team/bare:1");
    assertThat(reviews.update(stored, debugged).denials())
        .singleElement()
        .asString()
        .contains("ephemeralContainers[0]", "is unsigned");
    assertThat(reviews.update(stored, Yaml.podOf("a.test/team/other:1")).denials()).hasSize(1);
  }

  @Test
  void everyEntryMustHoldAndWithinOneAnySignerWillDo() {
    ObjectNode pod = Yaml.podOf("a.test/team/other:1");
    under(policy(COSIGN + ", " + NOTATION, "")).create(pod).admitted();
    assertThat(
            under(policy(NOTATION + "}, {images: [a.test], " + COSIGN, "")).create(pod).denials())
        .hasSize(1);
  }

  @Test
  void aMirrorsSignaturesAreAskedForAtTheSourceAndARefusalNamesBoth() {
    Reviews reviews =
        under(
            policy(
                NOTATION + ", signatureSource: {from: a.test/team, to: mcr.test/oss}",
                "allow: [a.test]"));
    ObjectNode pod = Yaml.podOf("a.test/team/bare:1");
    assertThat(reviews.withImage("mcr.test/oss/bare:1", OTHER_DIGEST, MCR).create(pod).denials())
        .singleElement()
        .asString()
        .contains("is unsigned", "(looked in a.test/team/bare and mcr.test/oss/bare)");
    assertThat(
            Yaml.image(
                reviews.withImage("mcr.test/oss/bare:2", DIGEST, MCR).create(pod).admitted()))
        .isEqualTo("a.test/team/bare:1@" + DIGEST);
    assertThat(reviews.withOutageOf("mcr.test").create(pod).denials())
        .singleElement()
        .asString()
        .contains("could not be verified");
    reviews.create(Yaml.podOf("a.test/team/other:1")).admitted();
  }

  @ParameterizedTest
  @CsvSource({"Warn,WARN", "Audit,AUDIT"})
  void warnAndAuditSayWhatEnforceWouldDoAndChangeNothing(String mode, Finding.Level level) {
    Reviews reviews = under(policy(COSIGN, "mode: " + mode));
    ObjectNode pod = Yaml.podOf("a.test/team/bare:1");
    Reviews.Outcome unsigned = reviews.create(pod);
    assertThat(unsigned.admitted()).isEqualTo(pod);
    assertThat(unsigned.messages(level)).anyMatch(message -> message.contains("is unsigned"));
    assertThat(Outcome.of(unsigned.findings())).contains(Outcome.WOULD_DENY);
    assertThat(Outcome.of(reviews.create(Yaml.podOf("a.test/team/good:1")).findings()))
        .containsExactly(Outcome.WOULD_CHANGE);
    assertThat(reviews.withOutageOf("a.test").create(pod).messages(level))
        .singleElement()
        .asString()
        .contains("would be denied, as it could not be verified");
  }

  @Test
  void withoutARegistryItIsNotCheckedInEveryMode() {
    for (String mode : List.of("Enforce", "Audit")) {
      Reviews reviews =
          Reviews.under(policy(COSIGN, "mode: " + mode)).otherImages(new Answer.NotChecked<>());
      for (String image : List.of("a.test/team/x:1", "a.test/team/x@" + DIGEST)) {
        assertThat(
                reviews
                    .review(Stage.OFFLINE, null, Yaml.podOf(image))
                    .messages(Finding.Level.NOT_CHECKED))
            .anyMatch(
                message ->
                    message.endsWith("must be signed, and its signatures were not looked up."));
      }
    }
  }

  @Test
  void anExceptionLiftsItForItsImagesAlone() {
    Reviews reviews =
        under(
            policy(COSIGN, ""),
            Yaml.policy(
                "PolicyException",
                "e",
                "policies: [{kind: ImagePolicy, name: signed}]\nimages: [a.test/team/bare]\nreason: legacy"));
    for (String image : List.of("a.test/team/bare:1", "a.test/team/bare@" + DIGEST)) {
      Reviews.Outcome outcome = reviews.create(Yaml.podOf(image));
      assertThat(Yaml.image(outcome.admitted())).isEqualTo(image);
      assertThat(outcome.messages(Finding.Level.EXCEPTED)).isNotEmpty();
    }
    assertThat(reviews.create(Yaml.podOf("a.test/team/other:1")).denials()).hasSize(1);
  }

  @Test
  void theScanJudgesARunningPodByWhatItsReplacementWouldGet() {
    assertThat(
            under(policy(COSIGN, ""))
                .review(Stage.SCAN, null, Yaml.podOf("a.test/team/bare:1"))
                .findings())
        .map(Finding::reason)
        .containsExactlyInAnyOrder(Finding.Reason.VIOLATION, Finding.Reason.NOT_MUTATED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{images: [a.test]}|spec.verify[0]: names no signer",
        "{images: [], COSIGN}|spec.verify[0].images:",
        "{images: [\"a.test/x:1\"], COSIGN}|spec.verify[0].images[0]: cannot name a tag",
        "{images: [a.test], cosign: {publicKeys: [cosign.pub]}}|spec.verify[0].cosign.publicKeys[0]: cannot be used",
        "{images: [a.test], notation: {roots: ca.crt, subjects: [\"*\"]}}|spec.verify[0].notation.roots: cannot be read",
        "{images: [a.test], notation: {roots: ca.crt, subjects: [Acme]}}|spec.verify[0].notation.subjects[0]: \"Acme\" is not",
        "{images: [a.test], notation: {roots: ca.crt}}|spec.verify[0].notation.subjects:",
        "{images: [a.test], COSIGN, signatureSource: {from: a.test, to: \"*.test\"}}|signatureSource.to: cannot hold"
      })
  void aMistakeIsNamedAndLetsNothingIn(String entry, String problem) {
    String policy = Yaml.imagePolicy("p", "verify: [" + entry.replace("COSIGN", COSIGN) + "]");
    assertThatThrownBy(() -> Yaml.policies(policy)).hasMessageContaining(problem);
    assertThat(
            Catalog.STANDARD
                .compiler(ScriptSyntax.UNCHECKED)
                .compileReadablePart(Yaml.object(policy)))
        .containsInstanceOf(UnreadablePolicy.class);
  }

  /** Unquoted in a list, YAML would make a subject of each attribute, and any one would do. */
  @Test
  void aSubjectThatFellApartAtItsCommasIsRefused() {
    String entry =
        "notation: {roots: "
            + NotationSigner.mcrTrust().get("roots")
            + ", subjects: [CN=Builds,O=Acme,C=US]}";
    assertThatThrownBy(() -> Yaml.policies(policy(entry, "")))
        .hasMessageContaining("subjects[2]: \"C=US\" names neither a CN nor an O");
  }

  @Test
  void theShippedMcrPolicyHasTheRootsWhoseFingerprintsItGives() throws Exception {
    String text = Files.readString(Path.of("policies/library/mcr-signatures.yaml"));
    JsonNode spec = Yaml.object(text).path("spec");
    assertThat(Json.text(spec, "mode")).isEqualTo("Audit");
    for (String field : List.of("roots", "timestampRoots")) {
      X509Certificate root =
          Pem.certificates(Json.text(spec.at("/verify/0/notation"), field)).get(0);
      assertThat(text)
          .contains(
              "# SHA-256: "
                  + OciArtifact.digest(root.getEncoded()).substring("sha256:".length())
                  + "\n      "
                  + field
                  + ":");
    }
  }
}
