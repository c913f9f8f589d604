"""A session's opening digest. Pure: it reads a state and never moves a cursor."""

from collections.abc import Iterable, Sequence
from itertools import islice

from attrs import field

from devtwin.briefing.conflicts import Conflict, conflicts
from devtwin.briefing.context import ContextBrief
from devtwin.briefing.cursor import cursor_of
from devtwin.briefing.news import Change, News
from devtwin.briefing.tasks import Tasks, by_urgency
from devtwin.model.plain import INTERNAL
from devtwin.model.record import Record
from devtwin.model.task import Task, TaskCard
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus

TOP_READY = 10
MOST_LISTED = 50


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


def digest(
    tasks: Tasks,
    identity: str,
    news: News,
    context: ContextBrief,
    *,
    shown: list[Record],
    record_totals: dict[str, int],
    dead_in_guides: Sequence[str],
    unshared: int,
) -> Digest:
    started = by_urgency(tasks.started)
    started.sort(key=lambda card: (card.assignee != identity, card.status == TaskStatus.REVIEW))

    def views(cards: Iterable[TaskCard], most: int) -> list[Task]:
        return list(map(tasks.view, islice(cards, most)))

    return Digest(
        project=tasks.project.id,
        identity=identity,
        cursor=cursor_of(tasks.state),
        changed=news.changed,
        changed_records=news.changed_records,
        imports=news.imports,
        questions=views(tasks.questions, MOST_LISTED),
        in_progress=views(started, MOST_LISTED),
        ready=views(tasks.ready, TOP_READY),
        overdue=views(tasks.overdue, TOP_READY),
        totals={
            "questions": len(tasks.questions),
            "inProgress": len(started),
            "ready": len(tasks.ready),
            "overdue": len(tasks.overdue),
            **record_totals,
        },
        why_none_ready=None if tasks.ready else tasks.why_none_ready(),
        conflicts=conflicts(tasks, identity),
        unshared=unshared,
        dead_in_guides=dead_in_guides,
        context=context,
        shown=shown,
    )
