"""The hooks that a coding agent runs: at a session's start, after a tool, and at a turn's end."""

import os

from devtwin.model.errors import Code
from devtwin.model.text import is_off

#: The errors at which a brief says nothing, so that its hook is harmless everywhere.
OUTSIDE_A_PROJECT = (Code.NOT_A_REPOSITORY, Code.PROJECT_UNBOUND)


def hooks_are_off() -> bool:
    return is_off(os.environ.get("DEVTWIN_HOOKS"))
