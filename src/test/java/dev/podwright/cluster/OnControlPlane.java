package dev.podwright.cluster;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Runs a test of an {@link InNamespace} class, or all of them, on the {@link ControlPlane} and not
 * on the testbed. It is for every test that needs no running pod:
 *
 * <pre>
 * &#64;OnControlPlane
 * class ExampleIT extends InNamespace { ... }
 * </pre>
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@Tag(OnControlPlane.TAG)
@interface OnControlPlane {
  String TAG = "control-plane";
}
