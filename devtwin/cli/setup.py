"""setup and plugin."""

import os

from devtwin.agents.hosts import HOSTS
from devtwin.agents.setup import install
from devtwin.agents.setup.plugin import MANIFESTS, write_plugin
from devtwin.agents.setup.report import next_steps, setup_text
from devtwin.agents.setup.target import SetupTarget
from devtwin.cli import options
from devtwin.cli.call import Call
from devtwin.cli.command import command
from devtwin.environment import pilot_path
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.plain import plain
from devtwin.model.remedy import Remedy


@command("setup", "setup claude", "setup codex --stop --dry-run", "setup claude --remove")
@options.choice("host", list(HOSTS))
@options.flag("--stop", "Also add the Stop hook, which asks for commits and pushes.")
@options.flag("--user", "Change your own settings, for all your repositories.")
@options.flag("--dry-run", "Say what would change, and change nothing.")
@options.flag("--remove", "Take out all that setup put in.")
def setup(call: Call, host: str, user: bool, **choices: bool) -> None:
    """Add the hooks, the MCP server and the skills to a coding agent.

    Everything else in the agent's settings is kept, and it is safe to repeat.
    """
    try:
        target = SetupTarget.home() if user else SetupTarget.of(call.repository)
    except DevtwinError as error:
        if error.code != Code.NOT_A_REPOSITORY or call.cwd:
            raise
        remedy = Remedy("setup", host=host, user=True, remove=choices["remove"])
        raise DevtwinError(Code.NOT_A_REPOSITORY, error.message, remedy=remedy) from None
    has_board = user or bool(call.repository.tips())
    done = install.setup(target, host, **choices)
    steps = next_steps(done, has_board=has_board)
    call.show({**plain(done), "next": steps}, lambda _: setup_text(done, steps))


@command("plugin", "plugin claude", "plugin gemini ./devtwin-extension --stop")
@options.choice("host", list(MANIFESTS))
@options.argument("folder", "[FOLDER]")
@options.flag("--stop", "Also add the Stop hook, which asks for commits and pushes.")
def plugin(call: Call, host: str, folder: str | None, stop: bool) -> None:
    """Write a Claude Code plugin or a Gemini CLI extension.

    It holds what `setup --user` would add. This prints its folder, for the host to install from.
    """
    usual = os.path.join(os.path.dirname(pilot_path(call.pilot)), "plugins", host, "devtwin")
    path = os.path.abspath(call.path(folder) if folder else usual)
    write_plugin(host, path, stop=stop)
    call.show({"host": host, "folder": path}, lambda _: path)
