"""The hooks that a coding agent runs: at a session's start, after a tool, and at a turn's end."""
