/** The admission webhook: its HTTPS server, the AdmissionReview format, and its own certificate. */
@NullMarked
package dev.podwright.webhook;

import org.jspecify.annotations.NullMarked;
