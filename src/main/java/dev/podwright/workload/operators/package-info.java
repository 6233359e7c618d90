/**
 * One adapter for each operator: what Kubeflow Trainer, KubeRay and the MPI operator do with the
 * templates that they are given.
 */
@NullMarked
package dev.podwright.workload.operators;

import org.jspecify.annotations.NullMarked;
