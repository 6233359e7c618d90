package dev.podwright.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Sets Awaitility's defaults for tests that run side by side, on a machine of any speed. */
public final class Patience implements BeforeAllCallback {
  /** It only ends a wait for something that will never happen, and is no target for speed. */
  public static final Duration LIMIT = Duration.ofMinutes(2);

  @Override
  public void beforeAll(ExtensionContext tests) {
    Awaitility.setDefaultTimeout(LIMIT);
    // Awaitility would blame the waiting test for an exception in any other test's thread.
    Awaitility.doNotCatchUncaughtExceptionsByDefault();
  }
}
