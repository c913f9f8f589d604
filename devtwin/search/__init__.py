"""Which items bear on some words or on a place."""
