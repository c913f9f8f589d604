"""Whether the work that a write rests on has reached a checkout, or the main line."""
