package dev.podwright.cluster;

import org.junit.platform.suite.api.ExcludeTags;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The integration tests that need no cluster. */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectPackages("dev.podwright")
@IncludeClassNamePatterns(".*IT")
@ExcludeTags({WithTestbedSuite.TAG, OnControlPlane.TAG, BusyCoreSuite.TAG})
class PackagedProgramSuite {}
