"""Whether what a record cites still stands."""
