"""import and export."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from devtwin import posix
from devtwin.cli import options
from devtwin.cli.call import Call, print_text
from devtwin.cli.command import command, group
from devtwin.model.text import inline
from devtwin.model.vocabulary import one_of

if TYPE_CHECKING:
    from devtwin.transfer.report import Progress

_FORMATS = ("jsonl", "markdown")

group(
    "import",
    """Bring in what another tool keeps.

    An import is one commit. Run again, it changes only what changed in the source. An item that
    cannot come in is named and does not stop the rest; the exit status is then 1.
    """,
    "import adr docs/adr --dry-run",
)

_source = options.together(
    options.argument("path"),
    options.flag("--dry-run", "Report what would happen, and write nothing."),
)
_name = options.option("--name", "NAME", "Keep this source apart from another with the same ids.")


@command("import beads", "import beads .beads")
@_source
@_name
def beads(call: Call, path: str, dry_run: bool, name: str | None) -> None:
    """Import the issues and memories of beads.

    PATH is what `bd export --include-memories` wrote, a folder that holds issues.jsonl, or - for
    standard input.
    """
    _import(call, "beads", path, dry_run, name)


@command("import backlog", "import backlog backlog")
@_source
@_name
def backlog(call: Call, path: str, dry_run: bool, name: str | None) -> None:
    """Import the tasks, drafts and decisions of a Backlog.md folder."""
    _import(call, "backlog", path, dry_run, name)


@command("import adr", "import adr docs/adr")
@_source
@_name
def adr(call: Call, path: str, dry_run: bool, name: str | None) -> None:
    """Import decision records: Markdown, reStructuredText or AsciiDoc.

    PATH is their folder, or one of them. Each cites its file, and goes stale with it.
    """
    _import(call, "adr", path, dry_run, name)


@command("import github", "import github issues.json")
@_source
@_name
def github(call: Call, path: str, dry_run: bool, name: str | None) -> None:
    """Import GitHub issues.

    PATH is a file, or - for standard input, with the output of:

      gh issue list --state all --limit 100000 --json \\
        number,title,body,url,state,stateReason,createdAt,updatedAt,closedAt,author,assignees,labels,milestone,comments,parent,subIssues,blockedBy

    If your gh does not know the last three fields, leave them out.
    """
    _import(call, "github", path, dry_run, name)


@command("import devtwin", "export | devtwin import devtwin -")
@_source
def restore(call: Call, path: str, dry_run: bool) -> None:
    """Restore what `devtwin export` wrote, with the same ids and history."""
    _import(call, "devtwin", path, dry_run, None)


def _import(call: Call, tool: str, path: str, dry_run: bool, name: str | None) -> None:
    from devtwin.transfer.imports import import_from
    from devtwin.transfer.report import imported_text

    source = posix.STANDARD_INPUT if path == "-" else path
    with _progress_bar() as progress:
        done = import_from(
            call.session, tool, source, name=name, dry_run=dry_run, progress=progress
        )
    call.show(done, imported_text)
    call.status = int(done.failed > 0)


@contextmanager
def _progress_bar() -> Iterator["Progress | None"]:
    if not os.isatty(2):
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        shown, bar, due = "", None, 0.0

        def show(stage: str, done: int, total: int | None) -> None:
            nonlocal shown, bar, due
            if bar is None or stage != shown:
                if bar is not None:
                    display.remove_task(bar)
                shown, bar = stage, display.add_task(stage, total=total)
            elif monotonic() >= due:
                display.update(bar, completed=done, total=total)
                due = monotonic() + 0.05

        yield show


@command("export", "export > board.jsonl", "export --format markdown")
@options.word("--format", _FORMATS, "The form (default jsonl): ", default=_FORMATS[0])
@options.option("--output -o", "FILE", "Write this file, whole or not at all.")
@options.flag("--all-scopes", "Include every scope, not only the current one.")
def export(call: Call, format: str, output: str | None, all_scopes: bool) -> None:
    """Write the whole board out, to restore it or to read it.

    `devtwin import devtwin` restores the JSON Lines with the same ids and history. The Markdown
    is a board and a decision log. Your personal settings are in neither.
    """
    from devtwin.transfer.board_markdown import board_markdown
    from devtwin.transfer.export import export

    text: Iterable[str]
    notes: list[str] = []
    prints_json = call.as_json and output in (None, "-")
    if one_of(_FORMATS, format, "format") == "markdown":
        text = [board_markdown(call.session, all_scopes=all_scopes)]
        if prints_json:
            return call.show({"markdown": "".join(text)}, str)
    else:
        exported = export(call.session, all_scopes=all_scopes)
        text, notes = exported.lines(), exported.notes
        if prints_json:
            rows = list(exported.rows)
            return call.show({"items": rows, "total": len(rows), "notes": notes}, str)

    if output is None or output == "-":
        sys.stdout.writelines(text)
        sys.stdout.flush()
    else:
        size = _save(call.path(output), text)
        result = {"path": output, "bytes": size, "notes": notes}
        call.show(result, lambda _: f"Wrote {inline(output)} ({size:,} bytes).")
    return print_text("\n".join(f"Warning: {inline(note)}" for note in notes), sys.stderr)


def _save(path: str, text: Iterable[str]) -> int:
    """A failed export leaves an earlier one as it was."""
    from devtwin.store.locking import replace_file

    pieces = [piece.encode() for piece in text]
    if not os.path.exists(path):
        replace_file(os.path.realpath(path), pieces)
    elif os.path.isfile(path):
        replace_file(os.path.realpath(path), pieces, mode=os.stat(path).st_mode & 0o777)
    else:
        with open(path, "wb") as pipe:
            pipe.writelines(pieces)
    return sum(map(len, pieces))
