package dev.podwright.cluster;

import org.junit.platform.suite.api.ExcludeTags;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * The tests that change a control plane's installation. They run one at a time and mostly wait, so
 * they have a JVM and a control plane of their own, beside {@link ControlPlaneSuite}.
 */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@IncludeTags(OnControlPlane.TAG + " & " + OnInstallation.TAG)
@ExcludeTags(ReplicasSuite.TAG)
class InstallationSuite {}
