"""Tasks sorted into the board's columns, so that a count or the top few load no other card.

A lane is cut into buckets of neighbouring numbers, and one page has the size and the first task of
each. A task whose column depends on the time or the reader is in no lane, and is read every time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import chain
from typing import NamedTuple

from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus
from devtwin.store.state import State
from devtwin.store.tables import ListTable, Table
from devtwin.store.waiting import ANY_DAY, NO_DAY, Waits

#: The column of a task that has the status `ready`, and must wait.
BLOCKED = "blocked"
_OPEN_LANES = (TaskStatus.BACKLOG, BLOCKED, TaskStatus.READY)
_BUCKET_SIZE = 512
_RANKS = {priority: priority.rank for priority in Priority}
_ONLY_DIGITS = str.maketrans("", "", "-T:.Z")
_AFTER_EVERY_TIME = 10**21


class SortKey(NamedTuple):
    """Sorts open tasks by priority and then oldest, and after them closed ones, latest first."""

    rank: int
    created_at: str
    num: int
    id: str


def sort_key(card: TaskCard) -> SortKey:
    if card.status != TaskStatus.DONE:
        return SortKey(_RANKS[card.priority], card.created_at, card.num, card.id)
    latest_first = _AFTER_EVERY_TIME - int(card.updated_at.translate(_ONLY_DIGITS))
    return SortKey(latest_first, "", -card.num, card.id)


def column_of(card: TaskCard, must_wait: bool) -> str:
    return BLOCKED if must_wait and card.status == TaskStatus.READY else card.status


class Watched(NamedTuple):
    first_day: str
    card: TaskCard


class _Head(NamedTuple):
    size: int
    first: SortKey


#: Its lane, its project and its number.
_Bucket = tuple[str, str, int]


class Line:
    """Cards in the order of their sort keys. Only those that the reader gets to are loaded."""

    def __init__(
        self,
        card: Callable[[str], TaskCard | None],
        keys: Sequence[SortKey],
        buckets: Sequence[tuple[_Head, Table[SortKey]]],
    ) -> None:
        self._card, self._keys, self._buckets = card, keys, buckets

    def __len__(self) -> int:
        return len(self._keys) + sum(head.size for head, _ in self._buckets)

    def __iter__(self) -> Iterator[TaskCard]:
        return filter(None, (self._card(key.id) for key in self.sort_keys()))

    def with_priority(self, priority: Priority) -> "Line":
        """Of a line of open tasks. It reads their keys, and still no card."""
        rank = _RANKS[priority]
        buckets = (keys.values() for head, keys in self._buckets if head.first.rank <= rank)
        return Line(self._card, [k for k in chain(self._keys, *buckets) if k.rank == rank], ())

    def sort_keys(self) -> Iterator[SortKey]:
        heap = [(key, -1) for key in self._keys]
        heap += ((head.first, number) for number, (head, _) in enumerate(self._buckets))
        heapify(heap)
        while heap:
            key, number = heappop(heap)
            if number < 0:
                yield key
            else:
                for each in self._buckets[number][1].values():
                    heappush(heap, (each, -1))


class Lanes:
    def __init__(self, state: State) -> None:
        self._state, checkpoint = state, state.checkpoint
        #: The open tasks that are in no lane, but for those in `cards_under_way`.
        self.watched = Table(checkpoint, "watched", 4, Watched)
        #: Every cycle of waits can be reached from one of these.
        self.cycle_starts = Table(checkpoint, "cycle", 1, bool)
        self._buckets: dict[_Bucket, Table[SortKey]] = {}

    def brought_up_to_date(self) -> "Lanes":
        """The fold leaves this to the reader, so that a batch pays once and not for each step."""
        if unsorted := self._state.unsorted:
            self._sort(unsorted)
            unsorted.clear()
        return self

    def line(self, projects: Iterable[str], lanes: Sequence[str], also: list[TaskCard]) -> Line:
        buckets = [
            (head, self._bucket((lane, project, int(number))))
            for project in projects
            for lane in lanes
            for number, head in self._heads(lane, project).items()
        ]
        at_hand, stored = {card.id: card for card in also}, self._state.task
        return Line(lambda i: at_hand.get(i) or stored(i), list(map(sort_key, also)), buckets)

    def _heads(self, lane: str, project: str) -> Table[_Head]:
        return Table(self._state.checkpoint, f"heads {lane} {project} ", 1, _Head)

    def _bucket(self, bucket: _Bucket) -> Table[SortKey]:
        if bucket not in self._buckets:
            name = "lane {} {} {} ".format(*bucket)
            self._buckets[bucket] = Table(self._state.checkpoint, name, 1, SortKey)
        return self._buckets[bucket]

    def _sort(self, unsorted: ListTable[TaskCard]) -> None:
        state, waits, changed = self._state, Waits(self._state), set[_Bucket]()
        # Every task has a number, so with as many tasks as numbers there is no other.
        has_all = len(unsorted) >= state.num_count
        others = map(state.open_cards.get, () if has_all else self._affected(unsorted))
        for card in filter(None, chain(map(state.task, unsorted), others)):
            is_open = card.status != TaskStatus.DONE
            first_day = waits.first_day(card) if is_open else ANY_DAY
            lane, earlier = _lane_of(card, first_day), unsorted.get(card.id)
            earlier = [card] if earlier is None else earlier
            changed.update(self._move(card, earlier, lane))
            if lane is None and card.id not in state.cards_under_way:
                self.watched.set(card.id, Watched(first_day, card))
            elif earlier:
                self.watched.discard(card.id)
            if is_open and (card.blocked_by or card.parent) and waits.may_close_a_cycle(card):
                self.cycle_starts.set(card.id, True)
            elif earlier:
                self.cycle_starts.discard(card.id)
        for lane, project, number in changed:
            keys = self._bucket((lane, project, number)).values()
            head = _Head(len(keys), min(keys)) if keys else None
            self._heads(lane, project).keep(str(number), head)

    def _affected(self, earlier: ListTable[TaskCard]) -> set[str]:
        """The other tasks for which these changes may matter."""
        state = self._state
        cards = {card.id: card for card in map(state.task, earlier) if card}
        reshaped = [i for i, card in cards.items() if [_shape(card)] != [*map(_shape, earlier[i])]]
        parents = {each.parent for i in reshaped for each in (cards[i], *earlier[i])}
        parts = _with_parts(state, reshaped)
        dependants = chain.from_iterable(map(state.dependants.__getitem__, parts))
        return {*filter(None, parents), *parts, *_with_parts(state, dependants)} - cards.keys()

    def _move(
        self, card: TaskCard, earlier: Sequence[TaskCard], lane: str | None
    ) -> Iterator[_Bucket]:
        """Yields the buckets that it changes."""
        bucket = (lane, card.project, card.num // _BUCKET_SIZE) if lane else None
        for old in earlier:
            for each in [old.status] if old.status == TaskStatus.DONE else _OPEN_LANES:
                left = (each, old.project, old.num // _BUCKET_SIZE)
                if left != bucket and card.id in self._bucket(left):
                    self._bucket(left).discard(card.id)
                    yield left
        if bucket:
            keys, key = self._bucket(bucket), sort_key(card)
            if not earlier or keys.get(card.id) != key:
                keys.set(card.id, key)
                yield bucket


def _lane_of(card: TaskCard, first_day: str) -> str | None:
    if card.status == TaskStatus.DONE:
        return card.status
    if card.claims or card.due or QUESTION_TAG in card.tags or ANY_DAY < first_day < NO_DAY:
        return None
    column = column_of(card, first_day == NO_DAY)
    return column if column in _OPEN_LANES else None


def _shape(card: TaskCard) -> tuple[object, ...]:
    """All of a task that `Waits` looks at for another."""
    status = card.status if card.status in (TaskStatus.BACKLOG, TaskStatus.DONE) else None
    return status, card.num, card.parent, card.defer, *card.blocked_by


def _with_parts(state: State, tasks: Iterable[str]) -> set[str]:
    found = set(tasks)
    pending = list(found)
    while pending:
        if children := state.children[pending.pop()]:
            pending += set(children) - found
            found.update(children)
    return found
