"""web and mcp."""

import gc
import os
import signal
import sys

from devtwin.cli import options
from devtwin.cli.call import Call
from devtwin.cli.command import command


@command("web", "web", "web --no-open --port 8400")
@options.number("--port", 0, "Listen on this port (default: any free one).", most=65535)
@options.flag("--no-open", "Print the address, and leave the browser closed.")
def web(call: Call, port: int, no_open: bool) -> None:
    """Open the inbox, the board and the records in a browser.

    It listens on 127.0.0.1 until you press Ctrl-C. The address holds a key made for this run:
    whoever on this machine has it can read and write as you.
    """
    from devtwin.model.text import inline
    from devtwin.web.server import serve
    from devtwin.web.site import Site

    site = Site(call.session, actor=call.actor)

    def announce(url: str) -> None:
        call.show(
            {"url": url, "project": site.project, "identity": site.identity},
            lambda _: f"{url}\nServing {site.project} as {inline(site.identity)}. Ctrl-C stops it.",
        )

    serve(site, port, announce, open_browser=not no_open)


@command("mcp", "mcp --agent claude")
@options.option(
    "--agent",
    "HOST",
    "claude, codex, gemini, cursor, copilot or another name. By default, the client's.",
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
