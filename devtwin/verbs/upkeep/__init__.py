"""Starting a board, sharing it and keeping it sound."""
