package dev.podwright.console;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.text.Text;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns, as kubectl prints them. A column never narrows, so rows that come later line up. */
public final class Table {
  private final PrintStream out;
  private final List<List<String>> pending = new ArrayList<>();
  private final int[] widths;

  public Table(PrintStream out, String... headings) {
    this.out = out;
    this.widths = new int[headings.length];
    add(headings);
  }

  public void add(String... cells) {
    List<String> row =
        Stream.of(cells).map(cell -> cell.isEmpty() ? "-" : Text.printable(cell)).toList();
    Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    pending.add(row);
  }

  /** Prints the rows that were added since the last call. */
  public void flush() {
    pending.forEach(
        row ->
            out.println(
                IntStream.range(0, widths.length)
                    .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                    .collect(joining("   "))
                    .stripTrailing()));
    pending.clear();
  }
}
