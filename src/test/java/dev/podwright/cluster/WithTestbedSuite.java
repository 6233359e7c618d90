package dev.podwright.cluster;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The integration tests that use the testbed. They run in a JVM of their own, so that an isolated
 * test, which mostly waits, does not hold up {@link WithoutTestbedSuite}.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(WithTestbedSuite.MEMBERS)
// Most of a test's time is spent waiting for pods.
@ConfigurationParameter(key = WithTestbedSuite.POOL + "parallelism", value = "8")
@ConfigurationParameter(key = WithTestbedSuite.POOL + "max-pool-size", value = "8")
// The longest classes start first. The isolated ones run last, in an order that needs few upgrades.
@ConfigurationParameter(
    key = "junit.jupiter.testclass.order.default",
    value = "org.junit.jupiter.api.ClassOrderer$OrderAnnotation")
class WithTestbedSuite {
  static final String POOL = "junit.jupiter.execution.parallel.config.fixed.";
  static final String TAG = "testbed";
  static final String MEMBERS = TAG + " & !" + OnControlPlane.TAG;
}
