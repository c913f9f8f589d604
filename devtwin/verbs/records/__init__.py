"""Records and their sources."""
