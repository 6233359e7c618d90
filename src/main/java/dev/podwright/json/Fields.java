package dev.podwright.json;

import dev.podwright.audit.Entry;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ContainerNode;

/**
 * An object's fields in the order in which they were added: in one array while they are few. A pod
 * is a hundred small objects, and a hash table for each would be a third of what a review
 * allocates.
 */
final class Fields extends AbstractMap<String, JsonNode> {
  private static final int MAX_IN_ARRAY = 24;

  /** Each name, then its value. */
  private Object[] slots;

  private int used;

  /** A bit for each name that has been added. Most names that are absent need no search. */
  private long seen;

  /** Holds all the fields, once the array is outgrown. */
  private @Nullable Map<String, JsonNode> table;

  Fields() {
    this(new Object[6]);
  }

  private Fields(Object[] slots) {
    this.slots = slots;
  }

  Fields deepCopy() {
    var copy = new Fields(Arrays.copyOf(slots, used));
    if (table != null) {
      table.forEach((name, value) -> copy.put(name, value.deepCopy()));
      return copy;
    }
    copy.used = used;
    copy.seen = seen;
    for (int i = 1; i < used; i += 2) {
      if (slots[i] instanceof ContainerNode<?> container) {
        copy.slots[i] = container.deepCopy();
      }
    }
    return copy;
  }

  /** The slot of the name, or -1. */
  @SuppressWarnings("ReferenceEquality") // Most names are interned.
  private int find(@Nullable Object name) {
    if ((seen & bit(name)) == 0) {
      return -1;
    }
    for (int i = 0; i < used; i += 2) {
      if (slots[i] == name) {
        return i;
      }
    }
    for (int i = 0; i < used; i += 2) {
      if (slots[i].equals(name)) {
        return i;
      }
    }
    return -1;
  }

  private static long bit(@Nullable Object name) {
    return name instanceof String text ? 1L << (text.hashCode() & 63) : 0;
  }

  @Override
  public int size() {
    return table == null ? used / 2 : table.size();
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return get(name) != null;
  }

  @Override
  public @Nullable JsonNode get(@Nullable Object name) {
    if (table != null) {
      return table.get(name);
    }
    int slot = find(name);
    return slot < 0 ? null : (JsonNode) slots[slot + 1];
  }

  @Override
  public @Nullable JsonNode put(String name, JsonNode value) {
    if (table == null && used == 2 * MAX_IN_ARRAY) {
      table = new LinkedHashMap<>(this);
      slots = new Object[0];
      used = 0;
    }
    if (table != null) {
      return table.put(name, value);
    }
    int slot = find(name);
    if (slot < 0) {
      slots = used < slots.length ? slots : Arrays.copyOf(slots, 2 * used + 6);
      slot = used;
      used += 2;
      slots[slot] = name;
      seen |= bit(name);
    }
    var before = (JsonNode) slots[slot + 1];
    slots[slot + 1] = value;
    return before;
  }

  @Override
  public @Nullable JsonNode remove(@Nullable Object name) {
    if (table != null) {
      return table.remove(name);
    }
    int slot = find(name);
    if (slot < 0) {
      return null;
    }
    var before = (JsonNode) slots[slot + 1];
    used -= 2;
    System.arraycopy(slots, slot + 2, slots, slot, used - slot);
    Arrays.fill(slots, used, used + 2, null);
    return before;
  }

  @Override
  public Set<Entry<String, JsonNode>> entrySet() {
    return table != null
        ? table.entrySet()
        : new AbstractSet<>() {
          @Override
          public int size() {
            return used / 2;
          }

          @Override
          public Iterator<Entry<String, JsonNode>> iterator() {
            return new Cursor();
          }
        };
  }

  private final class Cursor implements Iterator<Entry<String, JsonNode>> {
    private int slot;

    @Override
    public boolean hasNext() {
      return slot < used;
    }

    @Override
    public Entry<String, JsonNode> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      slot += 2;
      return new SimpleImmutableEntry<>((String) slots[slot - 2], (JsonNode) slots[slot - 1]);
    }

    @Override
    public void remove() {
      slot -= 2;
      Fields.this.remove(slots[slot]);
    }
  }
}
