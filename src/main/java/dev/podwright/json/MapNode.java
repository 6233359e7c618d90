package dev.podwright.json;

import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** An object whose fields are {@link Fields}. */
final class MapNode extends ObjectNode {
  /** Whatever is added to a tree is made by its factory too. */
  static final JsonNodeFactory FACTORY =
      new JsonNodeFactory() {
        @Override
        public ObjectNode objectNode() {
          return new MapNode(new Fields());
        }
      };

  private MapNode(Fields fields) {
    super(FACTORY, fields);
  }

  @Override
  public ObjectNode deepCopy() {
    return new MapNode(((Fields) _children).deepCopy());
  }
}
