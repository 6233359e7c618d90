package dev.podwright.proxy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.text.Text;
import dev.podwright.server.StatusException;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/** What a request's body is written in. */
enum ContentType {
  JSON("application/json"),
  YAML("application/yaml"),
  PROTOBUF("application/vnd.kubernetes.protobuf"),
  JSON_PATCH("application/json-patch+json"),
  MERGE_PATCH("application/merge-patch+json"),
  STRATEGIC_PATCH("application/strategic-merge-patch+json"),
  APPLY("application/apply-patch+yaml");

  final String type;

  ContentType(String type) {
    this.type = type;
  }

  /** Refuses what it does not know. With 415, a client that tried CBOR goes back to JSON. */
  static ContentType of(HttpMethod method, MultiMap headers) {
    if (headers.getAll(HttpHeaders.CONTENT_ENCODING).stream()
        .anyMatch(encoding -> !encoding.equalsIgnoreCase("identity"))) {
      throw new StatusException(
          415,
          "Podwright's proxy cannot review a compressed workload. Send it without Content-Encoding.");
    }
    boolean patches = method.equals(HttpMethod.PATCH);
    String given = requireNonNullElse(headers.get(HttpHeaders.CONTENT_TYPE), "");
    String type = given.isEmpty() && !patches ? JSON.type : given.split(";", 2)[0].strip();
    List<ContentType> known =
        patches
            ? List.of(JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, APPLY)
            : List.of(JSON, YAML, PROTOBUF);
    return known.stream()
        .filter(format -> format.type.equalsIgnoreCase(type))
        .findFirst()
        .orElseThrow(
            () ->
                new StatusException(
                    415,
                    "Podwright's proxy cannot review a workload of Content-Type "
                        + Text.quote(given)
                        + ". Use one of: "
                        + known.stream().map(format -> format.type).collect(joining(", "))
                        + "."));
  }
}
