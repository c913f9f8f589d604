"""Takes back what one write did to an item, exactly, which no opposite event could.

Releasing a claim, say, has no opposite: only its holder can claim again.
"""

from collections.abc import Sequence

from devtwin.model import limits
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.events.records import RecordAdd, RecordEvent, RecordState
from devtwin.model.events.tasks import TaskCreate, TaskEvent
from devtwin.model.task_state import TaskState
from devtwin.model.values import frozen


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


@frozen(kw_only=True)
class TaskUndo(Undo, TaskEvent):
    type = "task.undo"

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        """Its effect is the absence of other events; see `with_undone_blanked`."""


@frozen(kw_only=True)
class RecordUndo(Undo, RecordEvent):
    type = "record.undo"

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """Its effect is the absence of other events; see `with_undone_blanked`."""


def with_undone_blanked(history: list[LoggedEvent]) -> list[LoggedEvent]:
    """An item's events, with the undo in the place of each one that it takes back.

    So the item's version, which counts its events, never repeats.
    """
    undos = {
        (each.event.clock, each.event.time, each.actor): each.event
        for each in history
        if isinstance(each.event, Undo)
    }
    if not undos:
        return history
    return [
        each
        if isinstance(each.event, TaskCreate | RecordAdd | Undo)
        else each._replace(event=undos.get((each.clock, each.time, each.actor), each.event))
        for each in history
    ]


def is_blanked(logged: LoggedEvent) -> bool:
    return isinstance(logged.event, Undo) and logged.event.clock == logged.clock


def without_undone(news: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    """What was both done and undone since a reader last looked is no news."""
    blanked = with_undone_blanked(list(news))
    cancelled = {each.event for each in blanked if is_blanked(each)}
    return [each for each in blanked if not (cancelled and each.event in cancelled)]
