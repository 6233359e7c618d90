package dev.podwright.k8s.reconcile;

import dev.podwright.k8s.client.ApiException;

/**
 * Why the API server refused a write. For quotas it gives no machine-readable cause, so its message
 * must be searched. This is the one place that does so.
 */
public enum ApiRefusal {
  ALREADY_EXISTS,
  QUOTA_EXCEEDED,
  NAMESPACE_TERMINATING,
  OTHER;

  public static ApiRefusal of(ApiException error) {
    return ApiException.statusOf(error) == 409 && error.words().contains("already exists")
        ? ALREADY_EXISTS
        : ofMessage(error.words());
  }

  /** For a refusal that another controller quotes in an Event. */
  public static ApiRefusal ofMessage(String message) {
    if (message.contains("quota")) {
      return QUOTA_EXCEEDED;
    }
    return message.contains("being terminated") ? NAMESPACE_TERMINATING : OTHER;
  }

  /** Drops the opening that names the refused pod, whose name is new at each attempt. */
  public static String withoutPodName(String message) {
    return message.replaceFirst("^.*? is forbidden: ", "");
  }
}
