"""The log, as people read it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from devtwin.model import codec, ids
from devtwin.model.events import LoggedEvent, ProjectBind, TaskComment
from devtwin.model.events.undo import is_blanked
from devtwin.model.values import frozen
from devtwin.store import layout
from devtwin.store.reader import Reader
from devtwin.store.state import State
from devtwin.verbs.lookup import find_item
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.session import Session


@frozen
class LogLine:
    clock: int
    time: str
    actor: str
    type: str
    #: The task, record or project, and what to type for it.
    id: str
    ref: str
    title: str
    what: tuple[str, ...]
    text: str | None
    via: str | None
    event: dict[str, Any]


def log(
    session: Session, item: str | None = None, *, limit: int = PAGE_SIZE, offset: int = 0
) -> Page[LogLine]:
    """The history of one task or record, or of the whole project. The latest comes first."""
    state, project = session.state, session.project
    view = partial(log_line, state)
    if item is not None:
        return page(_of_item(state, find_item(session, item).id), view, limit, offset)
    # Only the entries that reach this page are read; the fold has kept the count.
    wanted = max(offset, 0) + limit + 1 if limit > 0 else None
    found = page(list(islice(_latest_first(session), wanted)), view, limit, offset)
    total = sum(state.event_counts.get(each) or 0 for each in project.ids)
    return Page(found.items, max(total, found.total), found.next_offset)


def log_line(state: State, logged: LoggedEvent) -> LogLine:
    event, ref, title = logged.event, logged.event.id, ""
    if card := state.task(event.id):
        ref, title = state.ref(card), card.title
    elif record := state.record(event.id):
        ref, title = ids.short(record.id), record.title
    what, data = tuple(event.words()), codec.encode(event)
    head = (logged.clock, logged.when, logged.author, event.type, event.id)
    return LogLine(*head, ref, title, what, event.remark(), logged.via, data)


def comment_offset(session: Session, task_id: str, comment: str) -> int:
    """In its task's log; 0 if the task has no such comment."""
    events = enumerate(logged.event for logged in _of_item(session.state, task_id))
    return next((n for n, e in events if isinstance(e, TaskComment) and e.comment == comment), 0)


def _of_item(state: State, item_id: str) -> list[LoggedEvent]:
    return [logged for logged in reversed(state.history(item_id)) if not is_blanked(logged)]


def _latest_first(session: Session) -> Iterator[LoggedEvent]:
    state, own = session.state, session.project.ids
    reader = Reader(session.log, state.tips)
    files = session.log.added(state.tips.values(), ())
    named = [
        (name, file)
        for file in files
        if (name := layout.entry_name(file.path.removeprefix(layout.PRIVATE)))
    ]
    for (clock, _), file in sorted(named, reverse=True):
        if clock > state.clock and not layout.is_private(file.path):
            continue
        for logged in reader.latest_first(file):
            event = logged.event
            if isinstance(event, ProjectBind):
                belongs = event.id in own
            else:
                item = state.task(event.id) or state.record(event.id)
                belongs = item is not None and item.project in own
            if belongs:
                yield logged
