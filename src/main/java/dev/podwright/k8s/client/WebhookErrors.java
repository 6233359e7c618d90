package dev.podwright.k8s.client;

import dev.podwright.api.Api;

/**
 * Recognises the API server's errors about admission webhooks. Its Status has no field for the
 * webhook that refused a request, so these go by the fixed phrases that the API server writes.
 */
public final class WebhookErrors {
  public static final String UNREACHABLE_REMEDY =
      "If the replicas and the certificate are fine, let the control plane reach webhook.port of their pods:"
          + " check firewalls, and networkPolicy.apiServer. A private GKE cluster needs webhook.port=10250"
          + " (values-gke-private.yaml), and EKS with an overlay network needs webhook.hostNetwork (values-eks-overlay.yaml).";

  private WebhookErrors() {}

  /** Whether some webhook refused the request. */
  public static boolean isFromWebhook(ApiException error) {
    return error.words().contains("admission webhook");
  }

  /** Whether a webhook refused the request, and quoted this value in its reason. */
  public static boolean isDenialOf(String value, ApiException error) {
    return error.words().contains("denied the request") && error.words().contains(value);
  }

  /** Whether the error names one of Podwright's webhooks, as it does when a call fails. */
  public static boolean namesPodwright(ApiException error) {
    return error.words().contains(Api.GROUP);
  }
}
