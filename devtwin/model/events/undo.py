"""Takes back what one write did to an item, exactly, which no opposite event could.

Releasing a claim, say, has no opposite: only its holder can claim again.
"""

from collections.abc import Sequence

from devtwin.model import limits
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.events.records import RecordAdd, RecordEvent, RecordTrack
from devtwin.model.events.tasks import TaskCreate, TaskEvent
from devtwin.model.values import frozen

#: Its clock, time and actor.
_Write = tuple[int, str, str]


@frozen(kw_only=True)
class Undo(Event):
    #: The clock and the time of the write, which was by the same actor.
    clock: int
    time: str
    #: What that write did, for those who have already heard of it.
    what: tuple[str, ...] = ()

    def check(self) -> None:
        limits.check_names("word", [self.time, *self.what])

    def words(self) -> list[str]:
        return [f"undid {word}" for word in self.what] or ["undid"]

    def apply(self, item: object, logged: LoggedEvent) -> None:
        """Its effect is the absence of other events; see `with_undone_blanked`."""


@frozen(kw_only=True)
class TaskUndo(Undo, TaskEvent):
    type = "task.undo"


@frozen(kw_only=True)
class RecordUndo(Undo, RecordEvent):
    type = "record.undo"


def with_undone_blanked(history: list[LoggedEvent]) -> list[LoggedEvent]:
    """An item's events, with the undo in the place of each one that it takes back.

    So the item's version, which counts its events, never repeats.
    """
    undos = {write: each.event for each in history if (write := _undone_by(each))}
    if not undos:
        return history
    return [
        each._replace(event=undos[_write(each)], text="")
        if _write(each) in undos and not isinstance(each.event, TaskCreate | RecordAdd | Undo)
        else each
        for each in history
    ]


def is_blanked(logged: LoggedEvent) -> bool:
    return isinstance(logged.event, Undo) and logged.event.clock == logged.clock


def was_added_in_error(history: Sequence[LoggedEvent]) -> bool:
    """Whether the write that made a record was undone. The record stays, as a retired one."""
    return any(_undone_by(each) == _write(history[0]) for each in history)


def without_undone(news: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    """What was both done and undone since a reader last looked is no news, for any of its items.

    What those two writes noted of other records' branches still is.
    """
    writes = set(map(_write, news))
    undos = [each for each in news if _undone_by(each) in writes]
    cancelled = {write for each in undos for write in (_write(each), _undone_by(each))}
    items = {each.event.id for each in undos}
    return [
        each
        for each in news
        if _write(each) not in cancelled
        or (isinstance(each.event, RecordTrack) and each.event.id not in items)
    ]


def _write(logged: LoggedEvent) -> _Write:
    return logged.clock, logged.time, logged.actor


def _undone_by(logged: LoggedEvent) -> _Write | None:
    event = logged.event
    return (event.clock, event.time, logged.actor) if isinstance(event, Undo) else None
