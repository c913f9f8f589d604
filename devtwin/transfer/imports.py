"""`import`: what another tool keeps, onto the board in one commit."""

import importlib
import os

from devtwin.model.errors import invalid
from devtwin.model.vocabulary import one_of
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.readers.items import Found
from devtwin.transfer.records import RecordImport
from devtwin.transfer.report import Imported, Progress, Report
from devtwin.transfer.tasks import TaskImport
from devtwin.transfer.ties import Ties
from devtwin.verbs.session import Session

TOOLS = ("beads", "backlog", "adr", "github", "devtwin")


def import_from(
    session: Session,
    tool: str,
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Run again, it changes only what changed in the source. An item that fails is in the result.

    `name` keeps this source apart from another that uses the same ids.
    """
    tool, typed = one_of(TOOLS, tool, "tool to import from"), os.fspath(path)
    cwd = session.repository.cwd if session.repository else ""
    source, report = SourcePath(os.path.join(cwd, typed), typed), Report(progress)
    if not typed or not os.path.exists(source.path):
        raise invalid(f"{typed!r} does not exist; a path is typed relative to the current folder")
    if tool == "devtwin":
        from devtwin.transfer.restore import restore

        restore(session, source, dry_run, report)
        return report.finished(tool, dry_run)

    # A repository with no board is refused before anything is read.
    _ = session.project
    # Only the reader that is needed is loaded: two of them bring a YAML and a Markdown parser.
    found: Found = importlib.import_module(f"devtwin.transfer.readers.{tool}").read(source, report)
    with session.write(via=f"import {tool}", dry_run=dry_run):
        ties = Ties(session)
        # Records first: they look at the draft's state, which would have to fold every task.
        RecordImport(session, name, report, ties).run(found)
        TaskImport(session, tool, name, report, ties).run(found)
        # Saving needs the most memory, and by then the draft has it all.
        del found
        report.progress("Saving", 0, None)
    return report.finished(tool, dry_run)
