"""What the environment says about a set-up: where the user's settings are, and what is on PATH."""

import os
import shutil
from collections.abc import Iterator

from devtwin.agents.setup.check import agent_faults
from devtwin.agents.setup.target import SetupTarget
from devtwin.environment import pilot_path
from devtwin.hooks import hooks_are_off
from devtwin.model.fault import Fault
from devtwin.verbs.session import Session

#: A name in the home folder, the variable that moves it, and its place in the new folder.
_MOVABLE = (
    (".claude", "CLAUDE_CONFIG_DIR", ""),
    (".claude.json", "CLAUDE_CONFIG_DIR", ".claude.json"),
    (".codex", "CODEX_HOME", ""),
    (".gemini", "GEMINI_CLI_HOME", ".gemini"),
    (".copilot", "COPILOT_HOME", ""),
    (".config", "XDG_CONFIG_HOME", ""),
)


def home_site() -> SetupTarget:
    moved = {
        name: os.path.abspath(os.path.join(os.path.expanduser(folder), below))
        for name, variable, below in _MOVABLE
        if (folder := os.environ.get(variable))
    }
    receipt = os.path.join(os.path.dirname(pilot_path()), "setup.json")
    return SetupTarget(os.path.expanduser("~"), receipt, user=True, moved=moved)


def is_on_path() -> bool:
    return shutil.which("devtwin") is not None


def check_agents(session: Session) -> Iterator[Fault]:
    """A check for the doctor."""

    yield from agent_faults(session, home_site(), on_path=is_on_path())
    if hooks_are_off():
        yield Fault("DEVTWIN_HOOKS silences every hook", None, "unset DEVTWIN_HOOKS", harmless=True)
