"""A session's opening digest."""

from collections.abc import Sequence

from attrs import field

from devtwin.briefing.conflicts import Conflict
from devtwin.briefing.context import ContextBrief
from devtwin.briefing.news import Change
from devtwin.model.plain import INTERNAL
from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.model.values import frozen


@frozen(kw_only=True)
class Digest:
    project: str
    identity: str
    #: What to pass as `since` next time.
    cursor: str
    changed: list[Change]
    changed_records: list[Change]
    imports: list[str]
    questions: list[Task]
    in_progress: list[Task]
    ready: list[Task]
    overdue: list[Task]
    #: The full lengths of `questions`, `inProgress`, `ready` and `overdue`, and how many of all
    #: the current records are `stale` and `unchecked`.
    totals: dict[str, int]
    why_none_ready: str | None
    conflicts: list[Conflict]
    #: Writes that the remote lacks.
    unshared: int
    #: Plain fetches have not been bringing the team's writes.
    may_be_behind: bool = False
    #: Paths and symbols that the guides for agents name, and that are gone.
    dead_in_guides: Sequence[str]
    context: ContextBrief
    #: The records that its text shows.
    shown: list[Record] = field(metadata=INTERNAL)
