"""The top ready task, again and again in one write, without going over the board each time."""

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from weakref import WeakKeyDictionary

from devtwin.briefing.tasks import Tasks
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import Event, TaskClaim, TaskEdit
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard, is_free_for
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.lanes import SortKey, sort_key
from devtwin.store.state import State
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.fields import task_fields
from devtwin.verbs.tasks.listing import matching, ready_cards


class _Queue:
    """Holds every ready task, and some that no longer are."""

    def __init__(self, tasks: Tasks, seen: int) -> None:
        self._rest, self._seen = tasks.ready.sort_keys(), seen
        self._heap: list[SortKey] = []

    def pop(self) -> SortKey | None:
        # One more each time, so the heap always holds one that comes before all the rest.
        if key := next(self._rest, None):
            heappush(self._heap, key)
        return heappop(self._heap) if self._heap else None

    def catch_up(self, session: Session) -> None:
        """Take in what the write has done since."""
        state, events = session.state, session.draft.events[self._seen :]
        self._seen += len(events)
        for event in events:
            for card in _freed(state, event):
                heappush(self._heap, sort_key(card))


def _freed(state: State, event: Event) -> Iterator[TaskCard]:
    """The tasks that an event may have made ready, or more urgent."""
    if (card := state.task(event.id)) is None:
        return
    yield card
    wholes: list[str] = []
    edit = event if isinstance(event, TaskEdit) else TaskEdit(id=card.id)
    is_moved = edit.parent is not None
    if is_moved or card.status == TaskStatus.DONE:
        parents = {getattr(each.event, "parent", None) for each in state.history(card.id)}
        yield from filter(None, map(state.task, filter(None, parents)))
        wholes += state.dependants[card.id]
    starts = edit.status or isinstance(event, TaskClaim)
    if is_moved or starts or edit.remove_blockers or edit.defer is not None:
        wholes.append(card.id)
    seen = set(wholes)
    while wholes:
        if whole := state.task(wholes.pop()):
            yield whole
            wholes += (parts := set(state.children[whole.id]) - seen)
            seen |= parts


#: By the draft's own checkpoint, which is replaced when a part of the write is taken back.
_queues: "WeakKeyDictionary[Checkpoint, dict[tuple[str, ...], _Queue]]" = WeakKeyDictionary()


def next_task(
    session: Session, tags: Sequence[str], passed_over: Callable[[TaskCard], object]
) -> TaskCard:
    """The top ready one that has the tags, and is not assigned to someone else."""
    wanted, queues = task_fields(tags), _queues.setdefault(session.state.checkpoint, {})
    tasks = session.tasks(session.named_project(wanted.project))
    if (queue := queues.get(tuple(tags))) is None:
        queue = queues[tuple(tags)] = _Queue(tasks, len(session.draft.events))
    queue.catch_up(session)
    while key := queue.pop():
        card = tasks.card(key.id)
        if card and sort_key(card) == key and matching([card], wanted) and tasks.is_ready(card):
            if is_free_for(card, session.identity) and not passed_over(card):
                return card
    raise DevtwinError(
        Code.NOTHING_READY,
        ready_cards(session, tags)[1] or "every ready task is assigned to someone else",
        remedy=Remedy("task list"),
    )
