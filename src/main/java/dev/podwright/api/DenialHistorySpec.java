package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The denials of one namespace. */
public record DenialHistorySpec(
    @JsonPropertyDescription("The oldest first. Repeats on the same day, in UTC, are one entry.")
        @Nullable List<Entry> denials,
    @JsonPropertyDescription("How many denials were left out or removed for lack of room.")
        @Nullable Long dropped,
    @JsonPropertyDescription("When the newest of those happened.") @Nullable String lastDropped) {
  /** One denial, and its repeats. */
  public record Entry(
      @JsonPropertyDescription("When it first happened that day.") @Required String first,
      @JsonPropertyDescription("When it last did.") @Required String last,
      @JsonPropertyDescription("How often.") @Required Integer count,
      @JsonPropertyDescription("Who sent the request.") @Required String user,
      @JsonPropertyDescription("The workload's kind; its controller's, if it has one.") @Required
          String kind,
      @JsonPropertyDescription("That object's name.") @Required String name,
      @JsonPropertyDescription("The policies that denied it.") @Required List<String> policies,
      @JsonPropertyDescription("What they said.") @Required String message) {}
}
