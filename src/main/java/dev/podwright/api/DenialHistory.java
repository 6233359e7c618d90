package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** The source of the DenialHistory CRD. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("denialhistories")
@JsonClassDescription(
    "The requests that Podwright denied in this namespace. The webhook writes it, and `podwright audit` reads it.")
public final class DenialHistory extends CustomResource<DenialHistorySpec, Void>
    implements Namespaced {
  /** Each namespace has at most one, with this name. */
  public static final String NAME = "podwright";
}
