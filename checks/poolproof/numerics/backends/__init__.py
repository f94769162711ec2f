"""The number types over which one compiler evaluates the IR."""
