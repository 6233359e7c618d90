package dev.podwright.cluster;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The tests that need no cluster, but a core each: those of Podwright under its largest loads, and
 * the build of a release. They run with -Dtestbed, one at a time, while the testbed's tests leave a
 * core idle. A server that gets only a small part of a core rightly times such a load out.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(CpuHeavySuite.TAG)
@ConfigurationParameter(key = "junit.jupiter.execution.parallel.enabled", value = "false")
public class CpuHeavySuite {
  public static final String TAG = "cpu-heavy";
}
