"""All that happened in a project, by the time at which it happened.

The log's own order is of causes, and puts what a teammate wrote offline far back.
"""

from typing import NamedTuple

from devtwin.model.actor import means
from devtwin.model.events import (
    LoggedEvent,
    ProjectBind,
    RecordDocument,
    RecordTrack,
    TaskClaim,
    TaskComment,
    TaskRelease,
)
from devtwin.model.events.tasks import TaskEvent
from devtwin.model.events.undo import is_blanked
from devtwin.model.position import Position
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import Word
from devtwin.store import layout
from devtwin.store.layout import is_tombstone
from devtwin.store.log import Tips, UnknownTipError
from devtwin.store.reader import Reader
from devtwin.verbs.finding.history import LogLine, log_line
from devtwin.verbs.lookup import find_item
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.session import Session

# These follow from what someone did, and would say it a second time.
_BOOKKEEPING = RecordDocument | RecordTrack


class ActivityKind(Word):
    TASKS = "tasks"
    CLAIMS = "claims"
    COMMENTS = "comments"
    ANSWERS = "answers"
    RECORDS = "records"

    @classmethod
    def noun(cls) -> str:
        return "kind of activity"


class _Row(NamedTuple):
    time: str
    order: Position
    actor: str
    kind: ActivityKind
    item: str
    #: Its position in the item's history, which alone has its text.
    position: int


class Timeline:
    """One project's events, the latest first. A server keeps it, and reads only what changed."""

    def __init__(self) -> None:
        self._tips: Tips = {}
        self._event_count = 0
        self.rows: list[_Row] = []
        #: The most recently active first.
        self.actors: list[str] = []

    def catch_up(self, session: Session) -> None:
        state, own = session.state.stored, session.project.ids
        if state.tips == self._tips:
            return
        count = sum(state.event_counts.values())
        cards: list[TaskCard | RecordCard | Record | None]
        if changed := self._tips and self._written_since(session, count - self._event_count):
            rows = [row for row in self.rows if row.item not in changed]
            cards = [state.task(each) or state.record(each) for each in changed]
        else:
            rows, cards = [], [*state.open_tasks, *state.closed_tasks]
            cards += [*state.live_records, *state.past_records]
        rows += (row for c in cards if c and c.project in own for row in _rows_of(session, c.id))
        self._tips, self._event_count, self.rows = state.tips, count, sorted(rows, reverse=True)
        self.actors = list(dict.fromkeys(row.actor for row in self.rows))

    def _written_since(self, session: Session, folded: int) -> set[str] | None:
        """The items of the new events. None if more has happened than that, such as a purge."""
        tips = session.state.tips
        try:
            files = session.log.added(tips.values(), self._tips.values())
        except UnknownTipError:
            return None
        reader = Reader(session.log, tips)
        entries = (f for f in files if layout.is_entry(f.path.removeprefix(layout.PRIVATE)))
        events = [logged.event for file in entries for logged in reader.entry(file).events]
        is_plain = len(events) == folded and not any(is_tombstone(file.path) for file in files)
        is_plain = is_plain and not any(isinstance(event, ProjectBind) for event in events)
        return {event.id for event in events} if is_plain else None


def _rows_of(session: Session, item: str) -> list[_Row]:
    return [
        _Row(logged.when, logged.order, logged.author, _kind(logged), item, position)
        for position, logged in enumerate(session.state.history(item))
        if not (is_blanked(logged) or isinstance(logged.event, _BOOKKEEPING))
    ]


def _kind(logged: LoggedEvent) -> ActivityKind:
    match logged.event:
        case TaskComment(answer=answer):
            return ActivityKind.ANSWERS if answer else ActivityKind.COMMENTS
        case TaskClaim() | TaskRelease():
            return ActivityKind.CLAIMS
        case TaskEvent():
            return ActivityKind.TASKS
    return ActivityKind.RECORDS


def activity(
    session: Session,
    timeline: Timeline,
    *,
    actor: str | None = None,
    item: str | None = None,
    kind: str | None = None,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Page[LogLine]:
    timeline.catch_up(session)
    rows = timeline.rows
    if actor:
        name = session.actor.spelled_out(actor)
        meant = {each for each in timeline.actors if means(name, each)}
        rows = [row for row in rows if row.actor in meant]
    if item:
        item_id = find_item(session, item).id
        rows = [row for row in rows if row.item == item_id]
    if kind:
        wanted = ActivityKind.parse(kind)
        rows = [row for row in rows if row.kind == wanted]

    def view(row: _Row) -> LogLine:
        return log_line(session.state, session.state.history(row.item)[row.position])

    return page(rows, view, limit, offset)
