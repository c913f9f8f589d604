"""One person's settings, which need no board."""
