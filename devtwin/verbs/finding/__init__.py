"""Ways to look things up, and to pass them on."""
