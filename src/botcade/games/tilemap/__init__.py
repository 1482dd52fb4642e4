"""A platformer whose level, body and physics are the designer's own."""
