"""Finds tasks by tag or assignee without loading the rest.

Only a filter needs this, so no write keeps it up. A part of the cards is indexed again when it is
asked for and has changed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from devtwin.model.task import TaskCard
from devtwin.store.tables import Table
from devtwin.verbs.session import Session

_PARTS = 32


class _Part(NamedTuple):
    checksum: int | None
    #: The ids that have each label, as one text, which is quicker to skip than a list.
    ids: dict[str, str]


def tags(card: TaskCard) -> Sequence[str]:
    return card.tags


def assignees(card: TaskCard) -> Iterable[str]:
    """With those who would have it if claims lapsed."""
    return filter(None, (card.assignee, card.meant_for, *card.claimants))


def ids_with(
    session: Session,
    labels: Callable[[TaskCard], Iterable[str]],
    is_wanted: Callable[[str], bool],
    closed: bool,
) -> Iterator[str]:
    state, cache = session.state, session.board.cache("labels")
    has_changed = False
    for name, cards in [("open", state.open_cards), ("closed", state.closed_cards)][: 1 + closed]:
        kept = Table(cache, f"{name} {labels.__name__} ", _PARTS, _Part)
        for number, (checksum, load) in enumerate(cards.in_parts(_PARTS)):
            if checksum is None or not (part := kept.get(str(number))) or part.checksum != checksum:
                found: dict[str, list[str]] = {}
                for card in load():
                    for label in labels(card):
                        found.setdefault(label, []).append(card.id)
                part = _Part(checksum, {label: " ".join(ids) for label, ids in found.items()})
                kept.set(str(number), part)
                has_changed = True
            for label in filter(is_wanted, part.ids):
                yield from part.ids[label].split()
    if has_changed:
        cache.save()
