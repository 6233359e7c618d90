package dev.podwright.k8s.reconcile;

import java.util.regex.Pattern;

/**
 * Reads the message with which the API server refused an object. Nothing else shows that a quota
 * was the cause, and a controller's Event quotes only the message.
 */
public final class RefusalMessage {
  /** How each refusal of the ResourceQuota admission plugin begins. */
  private static final Pattern QUOTA =
      Pattern.compile(
          "exceeded quota: |failed quota: |status unknown for quota: |insufficient quota to ");

  private RefusalMessage() {}

  public static boolean isByQuota(String message) {
    return QUOTA.matcher(withoutObjectName(message)).lookingAt();
  }

  /** Drops the opening that names the refused object, whose name may be new at each attempt. */
  public static String withoutObjectName(String message) {
    return message.replaceFirst("^.*? is forbidden: ", "");
  }
}
