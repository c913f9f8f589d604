"""The hooks that a coding agent runs: at a session's start, after a tool, and at a turn's end."""

import os

#: The errors at which a brief says nothing, so that its hook is harmless everywhere.
OUTSIDE_A_PROJECT = ("DEVTWIN_NOT_A_REPOSITORY", "DEVTWIN_PROJECT_UNBOUND")


def hooks_are_off() -> bool:
    return os.environ.get("DEVTWIN_HOOKS", "").strip().lower() in ("off", "0", "false", "no")
