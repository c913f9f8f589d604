"""What holds a task back. None of it depends on the time, or on who asks."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.state import State

MOST_LEVELS = 100
#: These sort before and after every day.
ANY_DAY, NO_DAY = "", "~"


def ancestors(state: State, card: TaskCard) -> Iterator[TaskCard]:
    """Its parent, that one's and so on, as far as they are open."""
    seen = {card.id}
    while card.parent and card.parent not in seen and len(seen) <= MOST_LEVELS:
        if (parent := state.open_cards.get(card.parent)) is None:
            return
        yield (card := parent)
        seen.add(card.id)


def is_part_of(state: State, card: TaskCard, whole: str) -> bool:
    return any(above.id == whole for above in ancestors(state, card))


class Inherited(NamedTuple):
    """What a task has from those that it is a part of."""

    #: The open ones, the nearest first.
    wholes: Sequence[TaskCard] = ()
    blockers: Sequence[str] = ()
    first_day: str = ANY_DAY


class Waits:
    """For one state: it remembers what each parent passes down."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._inherited: dict[str | None, Inherited] = {None: Inherited()}
        self._passed: dict[str, list[str]] = {}

    def first_day(self, card: TaskCard) -> str:
        """From when nothing holds it back."""
        for awaited in (card.blocked_by, self._state.children.get(card.id)):
            if awaited and any(map(self._state.is_open, awaited)):
                return NO_DAY
        return max(card.defer or ANY_DAY, self.inherited(card).first_day)

    def inherited(self, card: TaskCard) -> Inherited:
        if card.parent not in self._inherited:
            parent = self._state.open_cards.get(card.parent or "")
            wholes = [parent, *ancestors(self._state, parent)] if parent else []
            blockers = [each for whole in wholes for each in self._passed_down(whole)]
            days = (NO_DAY if c.status == TaskStatus.BACKLOG else c.defer for c in wholes)
            first_day = NO_DAY if blockers else max(filter(None, days), default=ANY_DAY)
            self._inherited[card.parent] = Inherited(wholes, blockers, first_day)
        return self._inherited[card.parent]

    def _passed_down(self, whole: TaskCard) -> list[str]:
        """Its open blockers, but for its own parts: those would wait for themselves."""
        if whole.id not in self._passed:
            blockers = filter(None, map(self._state.open_cards.get, whole.blocked_by))
            outside = (each for each in blockers if not is_part_of(self._state, each, whole.id))
            self._passed[whole.id] = [each.id for each in outside]
        return self._passed[whole.id]

    def may_close_a_cycle(self, card: TaskCard) -> bool:
        """Whether it waits against the order of `_position`. Some wait in every cycle does."""
        top = (self.inherited(card).wholes or [card])[-1]
        if top.parent and self._state.is_open(top.parent):
            return True
        blockers = filter(None, map(self._state.open_cards.get, card.blocked_by))
        return any(self._position(each) >= self._position(card) for each in blockers)

    def _position(self, card: TaskCard) -> list[tuple[float, str]]:
        """By number, with each task straight after its parts."""
        path = (*reversed(self.inherited(card).wholes), card)
        return [*((each.num, each.id) for each in path), (inf, "")]
