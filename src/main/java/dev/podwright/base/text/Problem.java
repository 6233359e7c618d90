package dev.podwright.base.text;

/** What is wrong with one field of a document, and what to do about it. */
public record Problem(String field, String message) {
  @Override
  public String toString() {
    return field.isEmpty() ? message : Text.printable(Text.cut(field, 300)) + ": " + message;
  }
}
