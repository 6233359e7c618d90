package dev.podwright.cluster;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The tests that need no cluster, but each keep a core busy: those of Podwright under its largest
 * loads, and the build of a release. They run with -Dtestbed, one at a time. The release goes
 * first, so that the loads come when the other suites have ended.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(BusyCoreSuite.TAG)
@ConfigurationParameter(key = "junit.jupiter.execution.parallel.enabled", value = "false")
public class BusyCoreSuite {
  public static final String TAG = "busy-core";
}
