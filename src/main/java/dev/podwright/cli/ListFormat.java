package dev.podwright.cli;

/** How a command prints a list. */
enum ListFormat {
  TABLE,
  JSON
}
