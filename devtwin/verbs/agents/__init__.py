"""What the hooks tell one session of a coding agent."""
