"""Which imported records and tasks are tied to a place."""

from collections.abc import Iterable, Sequence

from devtwin.evidence.ties import Moves
from devtwin.model.project import is_within
from devtwin.model.record import tied_path
from devtwin.model.task import TaskCard
from devtwin.store.state import State


def width_of(place: str, path: str) -> int | None:
    """How narrowly a place bears on a path: 1 if it is in it, and more for each folder around it.

    0 is kept for the very lines or symbol that someone asks about.
    """
    if is_within(place, path):
        return 1
    return 2 + path.count("/") - place.count("/") if is_within(path, place) else None


def ever_tied(state: State, moves: Moves, path: str) -> set[str]:
    """The ids of all that were tied to that path, to a folder around it or to something in it."""
    ties = (each for each in state.tied if width_of(moves.now(each), path) is not None)
    return {item for tie in ties for item in state.tied[tie]}


def tie_width(ties: Iterable[str], path: str, symbol: str | None = None) -> int | None:
    widths = []
    for tie in ties:
        place, name = tied_path(tie), tie.partition("#")[2]
        if symbol and name and place == path:
            names = (each.replace("::", ".").split(".") for each in (name, symbol))
            shorter, longer = sorted(map(set, names), key=len)
            widths += [0] if shorter <= longer else []
        elif (width := width_of(place, path)) is not None:
            widths.append(width)
    return min(widths, default=None)


def task_ties(state: State, task_id: str) -> Sequence[str]:
    from devtwin.model.events import TaskCreate, TaskEdit

    events = (logged.event for logged in reversed(state.history(task_id)))
    said = (event.ties for event in events if isinstance(event, TaskCreate | TaskEdit))
    return next((ties for ties in said if ties is not None), ())


def tasks_tied(state: State, moves: Moves, path: str, symbol: str | None = None) -> list[TaskCard]:
    """The open ones."""
    cards = filter(None, map(state.open_cards.get, sorted(ever_tied(state, moves, path))))
    tied = ((card, moves.followed(task_ties(state, card.id))) for card in cards)
    return [card for card, ties in tied if tie_width(ties, path, symbol) is not None]
