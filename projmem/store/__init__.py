"""The only writer of memories, and where they live."""
