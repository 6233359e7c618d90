package dev.podwright.k8s.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalMessageTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "pods \"p\" is forbidden: exceeded quota: cpu, requested: pods=1, used: pods=1, limited: pods=1|true",
        "Error creating: pods \"p-\" is forbidden: failed quota: q: must specify limits.cpu|true",
        "pods \"p\" is forbidden: insufficient quota to match these scopes: [PriorityClass]|true",
        "pods \"p\" is forbidden: status unknown for quota: q, resources: pods|true",
        "pods \"quota-report\" is forbidden: violates PodSecurity \"restricted:latest\"|false",
        "admission webhook \"quota.example.com\" denied the request: exceeded quota: no|false"
      })
  void onlyAQuotasOwnRefusalCounts(String message, boolean byQuota) {
    assertThat(RefusalMessage.isByQuota(message)).isEqualTo(byQuota);
  }
}
