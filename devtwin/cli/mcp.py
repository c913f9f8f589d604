"""mcp."""

import gc
import os
import signal
import sys

import click

from devtwin.cli.command import Call, command


@command("mcp", "mcp --agent claude")
@click.option(
    "--agent",
    metavar="HOST",
    help="claude, codex, gemini, cursor, copilot or another name. By default, the client's.",
)
def mcp(call: Call, agent: str | None) -> None:
    """Serve the board to a coding agent over MCP, on stdio.

    The agent's host starts this; `devtwin setup HOST` registers it. It ends with its input.
    """
    # Every write is whole or absent, and Python's own handler would wait for a line of input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.isatty(0):
        print("Waiting for an MCP client. To register one: devtwin setup HOST", file=sys.stderr)
    from devtwin.mcp.server import serve
    from devtwin.mcp.sessions import Sessions

    sessions = Sessions(call.cwd, scope=call.scope, pilot=call.pilot, actor=call.actor)
    # The SDK's classes live as long as the server, so no collection need walk them.
    gc.freeze()
    # A request makes a tuple for each task. By default that alone sets off collections that walk
    # the whole board.
    gc.set_threshold(50_000, 2, 5)
    gc.enable()
    serve(sessions, agent)
