"""Tasks and questions."""
