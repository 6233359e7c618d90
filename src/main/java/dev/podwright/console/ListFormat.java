package dev.podwright.console;

/** How a command prints a list. */
public enum ListFormat {
  TABLE,
  JSON
}
