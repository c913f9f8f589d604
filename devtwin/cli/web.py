"""web."""

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command


@command("web", "web", "web --no-open --port 8400")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Listen on this port (default: any free one).",
)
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
