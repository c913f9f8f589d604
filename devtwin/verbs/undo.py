"""Taking back a write of one's own."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import Factory, define

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import RecordAdd, RecordRetire, RecordUndo, TaskUndo
from devtwin.model.events.undo import is_blanked
from devtwin.verbs.session import Session


@define
class Write:
    clock: int
    #: The tasks and records that it changed.
    items: list[str] = Factory(list)


@contextmanager
def undoable(session: Session) -> Iterator[Write]:
    """A write. Once the block has ended, what it yields can be given to `undo`."""
    with session.write() as draft:
        write, start = Write(draft.base.clock + 1), len(draft.events)
        yield write
        write.items = list(dict.fromkeys(event.id for event in draft.events[start:]))


def undo(session: Session, write: Write) -> None:
    """Only while it is the last that happened to its items. A record that it made is retired."""
    with session.write() as draft:
        state = session.state
        for item in write.items:
            history = state.history(item)
            last = history[-1] if history else None
            is_last = last and (last.clock, last.actor) == (write.clock, session.identity)
            if not (last and is_last) or is_blanked(last):
                card = state.task(item)
                name = state.ref(card) if card else ids.short(item)
                raise DevtwinError(
                    Code.OUTDATED, f"{name} has changed since, so nothing was undone"
                )
            events = [each.event for each in history if each.order[:2] == last.order[:2]]
            if isinstance(events[0], RecordAdd):
                draft.add(RecordRetire(id=item, note="Undone"))
                continue
            what = tuple(dict.fromkeys(word for event in events for word in event.words()))
            kind = TaskUndo if item.startswith(ids.TASK) else RecordUndo
            draft.add(kind(id=item, clock=last.clock, time=last.time, what=what))
