"""The files behind a record, as a page shows them. Anyone who can push chooses their paths."""

import os

from attrs import evolve

from devtwin.evidence.lines import is_binary
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.text import clip
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness
from devtwin.verbs.records.sources import place_today
from devtwin.verbs.session import Session

MOST_SOURCES = 10
MOST_LINES = 100
LINE_BYTES = 400


@frozen
class Excerpt:
    path: str
    first_line: int
    lines: list[str]
    #: How many more lines are cited.
    rest: int


def cited_code(session: Session, record: Record) -> dict[str, Excerpt]:
    """The current sources of a labelled record, each by how it is written.

    A file is read only if git sees it, it lies in the project, and it holds what the record hashed.
    """
    found = {}
    files = session.checker().files
    current = [s for s in record.sources if s.type == "file" and s.freshness == Freshness.CURRENT]
    for source in current[:MOST_SOURCES]:
        place = place_today(session, source)
        if place is None or not place.path or not is_within(place.path, session.project.path):
            continue
        text = files.text(place.path)
        if text is None or is_binary(text.data):
            continue
        first, last = place.lines or (1, text.line_count)
        shown = text.part((first - 1, min(last, first - 1 + MOST_LINES)))
        lines = [
            clip(line[: LINE_BYTES + 1].decode(errors="replace"), LINE_BYTES) for line in shown
        ]
        found[str(source)] = Excerpt(place.path, first, lines, last - first + 1 - len(lines))
    return found


def sources_today(session: Session, record: Record) -> list[str]:
    """What to type in the current folder to cite the same things again, less those now gone."""
    typed = []
    for source in record.sources:
        place = place_today(session, source) if source.path else source
        if place and place.path:
            place = evolve(place, path=os.path.relpath(place.path, session.git.folder or "."))
        typed += [str(place)] if place else []
    return typed


def linked_file(session: Session, path: str) -> str:
    """Where a link in an imported document leads, if that is a committed file of this project."""
    files = session.checker().files
    is_own = is_within(path, session.project.path) and files.worktree.committed(path)
    text = files.text(path) if is_own else None
    if text is None or is_binary(text.data):
        raise DevtwinError(Code.NOT_FOUND, f"this project has no text file {path[:200]!r}")
    return text.data.decode(errors="replace")
