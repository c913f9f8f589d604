"""The records to put before an agent that has just read or edited some files."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from devtwin.agents.session_memory import SessionMemory
from devtwin.git.repository import Status
from devtwin.git.worktree import Worktree
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.vocabulary import STALE, RecordStatus
from devtwin.search.places import citing, may_cite
from devtwin.verbs.session import Session

_ELSEWHERE = ("different-branch", "different-revision")


class Reminders(NamedTuple):
    #: The files that the records cite, as one would type them in the current folder.
    paths: list[str]
    #: Records that no longer match those files.
    stale: list[Record]
    others: list[Record]


def reminders(
    session: Session, memory: SessionMemory, typed_paths: Sequence[str], reader: str = ""
) -> Reminders:
    """Each record is due once a session, and once more when it goes stale."""
    due = Reminders([], [], [])
    for path in dict.fromkeys(filter(None, map(session.git.relative, typed_paths))):
        found = {}
        for record in _records_citing(session, path):
            found[f"{reader} {record.id}"] = record
            if _is_stale_in(record, path):
                found[f"{reader} {record.id} stale since {record.revalidated_at}"] = record
        new = memory.untold(found) if found else set()
        for record in {record.id: record for key, record in found.items() if key in new}.values():
            (due.stale if _is_stale_in(record, path) else due.others).append(record)
        if new:
            due.paths.append(os.path.relpath(path, session.git.folder or os.curdir))
    return due


def _records_citing(session: Session, path: str) -> Iterator[Record]:
    """From every project around the file, wherever in the repository the agent stands."""
    state = session.state
    around = [
        project
        for project in state.projects
        if is_within(path, project.path) and session.scope in (None, project.scope)
    ]
    # Most files are cited by nothing, and that shows without waiting for `git status`.
    disk = Worktree(session.git, lambda: session.git_log.objects, Status(None, None, frozenset()))
    # Scopes are isolated, and nothing says which of several is meant.
    for project in around if len({project.scope for project in around}) == 1 else []:
        current = (
            card
            for card in state.live_records
            if card.project in project.ids and card.status != RecordStatus.PROPOSED
        )
        if cards := may_cite(current, path, lambda: disk.read_disk(path)):
            from devtwin.briefing.context import in_brief_order

            checker = session.checker(project)
            labelled = map(checker.labelled, citing(state, checker, in_brief_order(cards), path))
            yield from (record for record in labelled if record.freshness not in _ELSEWHERE)
            checker.remember()


def _is_stale_in(record: Record, path: str) -> bool:
    return any(
        source.freshness in STALE and is_within(path, source.path)
        for source in record.sources
        if source.path
    )
