"""Taking back a write of one's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import (
    LoggedEvent,
    RecordAdd,
    RecordRetire,
    RecordTrack,
    RecordUndo,
    TaskUndo,
)
from devtwin.model.events.undo import Undo
from devtwin.verbs.records.judging import restore
from devtwin.verbs.session import Session


@contextmanager
def undoable(session: Session) -> Iterator[dict[str, int]]:
    """A write. Once the block has ended, it has yielded the version of each item that changed."""
    with session.write() as draft:
        versions: dict[str, int] = {}
        start = len(draft.events)
        yield versions
        for event in draft.events[start:]:
            versions[event.id] = len(session.state.history(event.id))


def undo(session: Session, versions: Mapping[str, int]) -> None:
    """Only while the write is the last that happened to its items. A record it made is retired."""
    with session.write() as draft:
        written = {item: _last_write(session, item, version) for item, version in versions.items()}
        for item, events in written.items():
            first = events[0]
            if isinstance(first.event, RecordAdd):
                draft.add(RecordRetire(id=item, note="Undone"))
                _restore_earlier_version(session, item)
                events = [first]
            what = tuple(dict.fromkeys(word for each in events for word in each.event.words()))
            kind = TaskUndo if item.startswith(ids.TASK) else RecordUndo
            draft.add(kind(id=item, clock=first.clock, time=first.time, what=what))


def _last_write(session: Session, item: str, version: int) -> list[LoggedEvent]:
    """What devtwin itself has noted of branches since then does not count."""
    state = session.state
    history = state.history(item)
    last = history[version - 1] if 0 < version <= len(history) else None
    is_last = all(isinstance(each.event, RecordTrack) for each in history[version:])
    if not (last and is_last and last.actor == session.identity) or isinstance(last.event, Undo):
        name = state.ref(card) if (card := state.task(item)) else ids.short(item)
        raise DevtwinError(Code.OUTDATED, f"{name} has changed since, so nothing was undone")
    return [each for each in history[:version] if each.entry == last.entry]


def _restore_earlier_version(session: Session, record_id: str) -> None:
    """A decision that was made of an answer replaces the one before it with no event of its own."""
    record = session.state.record(record_id)
    for earlier in record.supersedes if record and record.origin else ():
        restore(session, earlier)
