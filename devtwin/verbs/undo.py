"""Taking back a write of one's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import RecordAdd, RecordRetire, RecordUndo, TaskUndo
from devtwin.model.events.undo import Undo
from devtwin.verbs.session import Session


@contextmanager
def undoable(session: Session) -> Iterator[dict[str, int]]:
    """A write. Once the block has ended, it has yielded the version of each item that changed."""
    with session.write() as draft:
        versions: dict[str, int] = {}
        start = draft.size
        yield versions
        for event in draft.events_from(start):
            versions[event.id] = len(session.state.history(event.id))


def undo(session: Session, versions: Mapping[str, int]) -> None:
    """Only while the write is the last that happened to its items. A record it made is retired."""
    with session.write() as draft:
        state = session.state
        for item, version in versions.items():
            history = state.history(item)
            last = history[-1] if history and len(history) == version else None
            if last is None or last.actor != session.identity or isinstance(last.event, Undo):
                card = state.task(item)
                name = state.ref(card) if card else ids.short(item)
                message = f"{name} has changed since, so nothing was undone"
                raise DevtwinError(Code.OUTDATED, message)
            events = [each.event for each in history if each.entry == last.entry]
            if isinstance(events[0], RecordAdd):
                draft.add(RecordRetire(id=item, note="Undone"))
                continue
            what = tuple(dict.fromkeys(word for event in events for word in event.words()))
            kind = TaskUndo if item.startswith(ids.TASK) else RecordUndo
            draft.add(kind(id=item, clock=last.clock, time=last.time, what=what))
