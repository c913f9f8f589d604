"""Which imported records and tasks are tied to a place."""

from collections.abc import Iterable, Sequence

from devtwin.evidence.ties import Moves
from devtwin.model.project import is_within
from devtwin.model.record import tied_path
from devtwin.model.task import TaskCard
from devtwin.store.state import State


def ever_tied(state: State, moves: Moves, path: str) -> set[str]:
    """The ids of all that were tied to that path, to a folder around it or to something in it."""
    today = ((each, moves.now(each)) for each in state.tied)
    places = (each for each, now in today if is_within(path, now) or is_within(now, path))
    return {item for place in places for item in state.tied[place]}


def tie_width(ties: Iterable[str], path: str, symbol: str | None = None) -> int | None:
    """As for what is cited: 0 for that symbol, 1 for the file, more for each folder up."""
    widths = []
    for tie in ties:
        place, name = tied_path(tie), tie.partition("#")[2]
        if symbol and name and place == path:
            names = (each.replace("::", ".").split(".") for each in (name, symbol))
            shorter, longer = sorted(map(set, names), key=len)
            widths += [0] if shorter <= longer else []
        elif is_within(place, path):
            widths.append(1)
        elif is_within(path, place):
            widths.append(2 + path.count("/") - place.count("/"))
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
