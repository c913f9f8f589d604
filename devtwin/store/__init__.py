"""The append-only log, and its fold into a state."""
