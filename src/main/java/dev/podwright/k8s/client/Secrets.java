package dev.podwright.k8s.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Resource;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The data of a Secret, which the API carries in base64. */
public final class Secrets {
  public static final Resource RESOURCE = new Resource("v1", "Secret", "secrets");

  private Secrets() {}

  public static Map<String, String> data(JsonNode secret) {
    Map<String, String> data = new HashMap<>();
    Json.stringMap(secret.path("data")).forEach((key, value) -> data.put(key, decode(value)));
    return data;
  }

  public static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  public static String decode(String base64) {
    return new String(Base64.getDecoder().decode(base64), UTF_8);
  }
}
