package dev.podwright.cluster;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The tests that add, stop and restart replicas, and keep the chart's other values. Like {@link
 * InstallationSuite}, they have a control plane of their own.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(OnControlPlane.TAG + " & " + ReplicasSuite.TAG)
class ReplicasSuite {
  static final String TAG = "replicas";
}
