package dev.podwright.cluster;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The tests on the testbed. They run with -Dtestbed, after all the others. By their {@code @Order},
 * the longest classes start first, and the isolated ones need few upgrades.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(WithTestbedSuite.MEMBERS)
// Most of a test's time is spent waiting for pods.
@ConfigurationParameter(key = WithTestbedSuite.POOL + "parallelism", value = "6")
@ConfigurationParameter(key = WithTestbedSuite.POOL + "max-pool-size", value = "6")
class WithTestbedSuite {
  static final String POOL = "junit.jupiter.execution.parallel.config.fixed.";
  static final String TAG = "testbed";
  static final String MEMBERS = TAG + " & !" + OnControlPlane.TAG;
}
