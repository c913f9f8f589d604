"""All that happened in a project, by the time at which it happened.

The log's own order is of causes, and puts what a teammate wrote offline far back.
"""

from typing import NamedTuple

from devtwin.model.actor import means
from devtwin.model.events import (
    LoggedEvent,
    RecordDocument,
    RecordTrack,
    TaskClaim,
    TaskComment,
    TaskRelease,
)
from devtwin.model.events.tasks import TaskEvent
from devtwin.model.events.undo import is_blanked
from devtwin.model.position import Position
from devtwin.model.record import RecordCard
from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import Word
from devtwin.store.log import Tips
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
    #: Its place in the item's history, which alone has its text.
    place: int


class Timeline:
    """One project's events, the latest first. A server keeps it, and reads only what changed."""

    def __init__(self) -> None:
        self._tips: Tips = {}
        self._by_item: dict[tuple[str, int], list[_Row]] = {}
        self._rows: list[_Row] = []

    def rows(self, session: Session) -> list[_Row]:
        state, own = session.state.stored, session.project.ids
        if state.tips != self._tips:
            cards: list[TaskCard | RecordCard] = [*state.open_tasks, *state.closed_tasks]
            cards += [*state.live_records, *state.past_records]
            versions = ((card.id, card.version) for card in cards if card.project in own)
            self._by_item = {
                key: self._by_item.get(key) or _rows_of(session, key[0]) for key in versions
            }
            every = (row for rows in self._by_item.values() for row in rows)
            self._tips, self._rows = state.tips, sorted(every, reverse=True)
        return self._rows

    def actors(self, session: Session) -> list[str]:
        """The most recently active first."""
        return list(dict.fromkeys(row.actor for row in self.rows(session)))


def _rows_of(session: Session, item: str) -> list[_Row]:
    return [
        _Row(logged.when, logged.order, logged.author, _kind(logged), item, place)
        for place, logged in enumerate(session.state.history(item))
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
    rows = timeline.rows(session)
    if actor:
        name = session.actor.spelled_out(actor)
        meant = {each for each in timeline.actors(session) if means(name, each)}
        rows = [row for row in rows if row.actor in meant]
    if item:
        item_id = find_item(session, item).id
        rows = [row for row in rows if row.item == item_id]
    if kind:
        wanted = ActivityKind.parse(kind)
        rows = [row for row in rows if row.kind == wanted]

    def view(row: _Row) -> LogLine:
        return log_line(session.state, session.state.history(row.item)[row.place])

    return page(rows, view, limit, offset)
