"""purge."""

import getpass
import os
from contextlib import suppress

import click

from devtwin import posix
from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.model import limits
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.plain import plain
from devtwin.render.purging import purge_text
from devtwin.verbs import purging


@command("purge", "purge 12 rec_9431 7/2", "purge --text -")
@click.argument("items", nargs=-1, metavar="[ID]...")
@click.option("--text", metavar="-", help="Erase the text on standard input wherever it stands.")
@options.flag("--format", "Take back a format number that was raised by mistake.")
@options.flag("--dry-run", "Only show what would go.")
@options.flag("--yes", "Do not ask.")
def purge(
    call: Call, items: tuple[str, ...], text: str | None, format: bool, dry_run: bool, yes: bool
) -> None:
    """Erase text from the board and its history, in every clone.

    An ID is a task, a record or a comment; 7/2 is the second comment on task 7. It shows what
    will go, and asks. Only a person can purge.
    """
    if text not in (None, "-"):
        raise click.UsageError(
            "give the text on standard input, with --text -. An argument stays in your shell's "
            "history, so remove this one from there"
        )
    if bool(items) + bool(text) + format != 1:
        raise click.UsageError("give ids, or --text -, or --format")
    if text and os.isatty(0):
        text = getpass.getpass("Text to erase (not shown): ")
    elif text:
        text = call.read_text("-", limits.BODY_BYTES)
    expect = None
    if dry_run or not yes:
        shown = purging.preview(call.session, items, text=text, format=format)
        if dry_run or not call.as_json:
            call.show(shown, purge_text)
        if dry_run:
            return
        if call.as_json or not _agrees():
            message = "nothing was erased; answer yes on a terminal, or add --yes"
            raise DevtwinError(Code.NEEDS_A_PERSON, message, preview=plain(shown))
        expect = shown.token
    done = purging.purge(call.session, items, text=text, format=format, expect=expect)
    call.show(done, purge_text)


def _agrees() -> bool:
    """Standard input may have brought the text, so this asks the terminal itself."""
    with suppress(OSError), open(posix.TERMINAL, "r+b", buffering=0) as terminal:
        terminal.write(b"Go ahead? [y/N] ")
        return terminal.readline().strip().lower() in (b"y", b"yes")
    return False
