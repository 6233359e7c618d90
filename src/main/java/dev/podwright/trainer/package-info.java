/** TrainerOverride: one image for all the nodes of a training job. */
@NullMarked
package dev.podwright.trainer;

import org.jspecify.annotations.NullMarked;
