"""The append-only log, its fold into a state, and how clones exchange it."""
