"""batch."""

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.model.text import counted
from devtwin.verbs.batch import batch as run_batch

_MOST_BYTES = 256 * 1024 * 1024


@command("batch", "batch plan.jsonl")
@click.argument("file")
@options.flag("--dry-run", "Check every line, and write nothing.")
def batch(call: Call, file: str, dry_run: bool) -> None:
    """Run many writes as one: all of them or none.

    FILE is JSON Lines, or - for standard input. Later lines see earlier ones.

    \b
      {"command":"task add","title":"x","priority":"high","blockedBy":["12"]}
      {"command":"record add","title":"y","kind":"fact","source":["a.py:3-9"]}
    """
    done = run_batch(call.session, call.read_text(file, _MOST_BYTES), dry_run=dry_run)
    call.show(done, lambda _: f"{'Would run' if dry_run else 'Ran'} {counted(done.total, 'line')}.")
