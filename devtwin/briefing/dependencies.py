"""What waits for what.

A task cannot start before its blockers are done and its parent can start. It cannot finish before
it has started and its children are done. So each task is two steps, and a cycle is one of steps.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from devtwin.store.state import State
from devtwin.store.waiting import ancestors, is_part_of


class Step(NamedTuple):
    task: str
    is_start: bool


def awaited_by(state: State, step: Step) -> Iterator[Step]:
    if not step.is_start:
        yield Step(step.task, True)
        yield from (Step(child, False) for child in state.children[step.task])
    elif card := state.task(step.task):
        if card.parent:
            yield Step(card.parent, True)
        for blocker in filter(None, map(state.task, card.blocked_by)):
            if not is_part_of(state, blocker, card.id):
                yield Step(blocker.id, False)


def _waiting_for(state: State, step: Step) -> Iterator[Step]:
    if step.is_start:
        yield Step(step.task, False)
        yield from (Step(child, True) for child in state.children[step.task])
    elif card := state.task(step.task):
        if card.parent:
            yield Step(card.parent, False)
        wholes = {above.id for above in ancestors(state, card)}
        yield from (Step(each, True) for each in state.dependants[card.id] if each not in wholes)


def cycle_through(state: State, waiter: Step, awaited: Step) -> list[str]:
    """The tasks of a cycle that this link closes, from the waiter on, or none."""
    if awaited.task != waiter.task and waiter.is_start != awaited.is_start:
        blocker = state.task(awaited.task)
        if blocker and is_part_of(state, blocker, waiter.task):
            return []
    onward: dict[Step, Step | None] = {awaited: None}
    back: dict[Step, Step | None] = {waiter: None}
    # From both ends in turn, so that adding to either end of a long chain costs one step.
    searches = _search(state, awaited_by, onward), _search(state, _waiting_for, back)
    for reached in zip(*searches, strict=False):
        for step in (each for each in reached if each in onward and each in back):
            steps = [*reversed(_trail(onward, step)), *_trail(back, step)]
            return list(dict.fromkeys([waiter.task, *(each.task for each in steps)]))
    return []


def _search(
    state: State, links: Callable[[State, Step], Iterator[Step]], came_from: dict[Step, Step | None]
) -> Iterator[Step]:
    pending = deque(came_from)
    yield pending[0]
    while pending:
        for step in links(state, origin := pending.popleft()):
            if step not in came_from:
                came_from[step] = origin
                pending.append(step)
                yield step


def _trail(came_from: dict[Step, Step | None], step: Step) -> list[Step]:
    trail = [step]
    while before := came_from[trail[-1]]:
        trail.append(before)
    return trail
