package dev.podwright.images;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.text.Times;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Outcome;
import dev.podwright.review.CannedImages;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class RegistryChecksTest {
  private static Reviews under(String spec) {
    Function<String, CannedImages.Image> ending =
        date ->
            new CannedImages.Image(
                Reviews.commandless(Reviews.DIGEST), List.of(), Times.parse(date));
    return Reviews.under(Yaml.imagePolicy("p", spec))
        .withImage("a.test/x:1", Reviews.DIGEST)
        .withImage("a.test/old:1", ending.apply("2026-11-10"))
        .withImage("a.test/later:1", ending.apply("2027-01-02"));
  }

  @Test
  void aMistypedImageIsRefusedAtSubmissionAndAGoodOneIsLeftAsItIs() {
    Reviews reviews = under("mustExist: true");
    ObjectNode job = Yaml.workload("Job", Yaml.podOf("a.test/x:l"));
    job.withObject("/spec").put("suspend", true);
    assertThat(reviews.create(job).denials())
        .containsExactly(
            "ImagePolicy/p: spec.template.spec.containers[0].image: \"a.test/x:l\" does not exist in its registry. Check its name and its tag. If they are right, ask your platform team to mirror it.");
    assertThat(reviews.create(Yaml.podOf("a.test/x:1")).admitted())
        .isEqualTo(Yaml.podOf("a.test/x:1"));
    Yaml.container(job).put("imagePullPolicy", "Never");
    reviews.create(job).admitted();
  }

  @ParameterizedTest
  @ValueSource(strings = {"mustExist: true", "endOfLife: Deny", "mustExist: true\nmode: Warn"})
  void aRegistryThatCannotBeAskedOnlyWarns(String spec) {
    Reviews.Outcome outcome = under(spec).withOutageOf("a.test").create(Yaml.podOf("a.test/x:1"));
    outcome.admitted();
    assertThat(outcome.warnings())
        .singleElement()
        .asString()
        .contains("could not be looked up to see whether", "a.test could not be reached");
    assertThat(Outcome.of(outcome.findings())).containsExactly(Outcome.NOT_CHECKED);
  }

  @ParameterizedTest
  @CsvSource({
    "Deny,Enforce,DENY",
    "Warn,Enforce,WARN",
    "Deny,Warn,WARN",
    "Warn,Warn,WARN",
    "Warn,Audit,AUDIT"
  })
  void anImagePastItsEndOfLifeIsReportedAndOneBeforeItIsNot(
      String action, String mode, Finding.Level level) {
    Reviews reviews = under("endOfLife: " + action + "\nmode: " + mode);
    assertThat(reviews.create(Yaml.podOf("a.test/old:1")).messages(level))
        .containsExactly(
            "ImagePolicy/p: spec.containers[0].image: \"a.test/old:1\" reached its end of life on 2026-11-10. Move to a newer version or build of it.");
    assertThat(reviews.create(Yaml.podOf("a.test/later:1")).findings()).isEmpty();
    assertThat(reviews.create(Yaml.podOf("a.test/x:1")).findings()).isEmpty();
  }

  @Test
  void aRegistryThatIsNotAllowedIsNotAsked() {
    Reviews reviews = under("allow: [b.test]\nmustExist: true\nendOfLife: Deny");
    assertThat(reviews.create(Yaml.podOf("a.test/old:1")).denials()).hasSize(1);
    assertThat(reviews.lookedUp).isEmpty();
  }
}
