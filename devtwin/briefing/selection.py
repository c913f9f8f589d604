"""Which of a project's records a brief takes, and in which order."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, filterfalse, islice, pairwise, takewhile
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.project import Project
from devtwin.model.record import Record, RecordCard
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.store.board import Board
from devtwin.store.state import State
from devtwin.store.tables import Table

if TYPE_CHECKING:
    from devtwin.evidence.check import Checker
    from devtwin.search.focus import Focus

MOST_BYTES = 24_576
#: How many places a kind gets for each one of any other kind.
_SHARES = {Kind.CONSTRAINT: 4, Kind.DECISION: 3, Kind.COMMAND: 2}
# Worktrees on other branches have other catalogues. Each takes one of so many slots.
_SLOTS = 8


class Catalogue(NamedTuple):
    """What a brief needs of all of a project's records. It is kept until one of them changes."""

    checksum: int | None
    #: Of those that it may carry, in its order, and the sizes of their bodies.
    ids: Sequence[str]
    sizes: Sequence[int]
    #: Their places in that order, sorted so that every kind has a turn before any has a second.
    by_turns: Sequence[int]
    #: Where each kind starts and ends in that order.
    spans: dict[str, tuple[int, int]]
    disputed: Sequence[str]
    #: Each one's `id` and `title`.
    proposed: Sequence[dict[str, str]]
    #: Those that are limited to a branch which has merged or gone.
    ended: Sequence[str]
    #: How many cite no file.
    unchecked: int

    def of_kind(self, kind: Kind) -> Sequence[str]:
        return self.ids[slice(*self.spans.get(kind, (0, 0)))]

    @property
    def live_ids(self) -> set[str]:
        return {*self.ids, *self.ended, *(each["id"] for each in self.proposed)}


def in_brief_order(cards: Iterable[RecordCard]) -> list[RecordCard]:
    """By kind, then status, then newest first, then id."""
    ranks = {(kind, status): (kind.rank, status.rank) for kind in Kind for status in RecordStatus}
    ordered = sorted(cards, key=attrgetter("id"))
    ordered.sort(key=attrgetter("created_at"), reverse=True)
    ordered.sort(key=lambda card: ranks[card.kind, card.status])
    return ordered


def live_cards(state: State, project: Project) -> list[RecordCard]:
    return in_brief_order(card for card in state.live_records if card.project in project.ids)


def current_cards(state: State, project: Project) -> list[RecordCard]:
    """Those that a brief may carry."""
    return [card for card in live_cards(state, project) if card.status != RecordStatus.PROPOSED]


def catalogue(board: Board, state: State, project: Project) -> Catalogue:
    limited = (card for card in state.limited_records if card.project in project.ids)
    ended = {card.id for card in limited if state.has_outlived_its_branch(card)}
    checksum = state.live_checksum(sorted(project.ids), sorted(ended))
    cache, slot = board.cache("catalogue"), (checksum or 0) % _SLOTS
    table = Table(cache, f"catalogue {slot} {project.id} ", 1, Catalogue)
    if checksum is not None and (kept := table.get("")) and kept.checksum == checksum:
        return kept
    live = live_cards(state, project)
    adopted = [card for card in live if card.status != RecordStatus.PROPOSED]
    current = [card for card in adopted if card.id not in ended]
    sizes = Counter(card.kind for card in current)
    made = Catalogue(
        checksum,
        ids=[card.id for card in current],
        sizes=[card.body_bytes for card in current],
        by_turns=_by_turns(current),
        spans=dict(zip(sizes, pairwise(accumulate(sizes.values(), initial=0)), strict=True)),
        disputed=[card.id for card in current if card.status == RecordStatus.DISPUTED],
        proposed=[
            {"id": c.id, "title": c.title} for c in live if c.status == RecordStatus.PROPOSED
        ],
        ended=sorted(ended),
        unchecked=sum(not card.places for card in adopted),
    )
    if checksum is not None:
        table.set("", made)
        cache.save()
    return made


def _by_turns(cards: Sequence[RecordCard]) -> list[int]:
    taken: Counter[Kind] = Counter()
    turns = {}
    # The build commands, which onboarding read, come before those that were added since.
    for card in sorted(cards, key=lambda c: not (c.is_onboarded and c.kind == Kind.COMMAND)):
        turns[card.id] = taken[card.kind] / _SHARES.get(card.kind, 1)
        taken[card.kind] += 1
    return sorted(range(len(cards)), key=lambda place: turns[cards[place].id])


class Budget:
    """The room in a brief that holds whole texts."""

    def __init__(self) -> None:
        self.items, self.bytes = BRIEF_ITEMS, MOST_BYTES

    def take(self, size: int, items: int = 1) -> bool:
        if size > self.bytes or items > self.items:
            return False
        self.items, self.bytes = self.items - items, self.bytes - size
        return True


class Selection:
    def __init__(
        self, state: State, checker: "Checker", every: Catalogue, focus: "Focus | None"
    ) -> None:
        self.state, self.checker, self.every, self._focus = state, checker, every, focus
        self._ranked = _for_work(every, focus.points(every.ids)) if focus else every.ids

    def whole(self, budget: Budget) -> list[Record]:
        """The first whose bodies fit."""
        sized: Iterable[tuple[str, int]] = zip(self.every.ids, self.every.sizes, strict=True)
        if self._focus:
            sizes = dict(sized)
            sized = ((each, sizes[each]) for each in self._ranked)
        tried = takewhile(lambda _: budget.items, sized)
        return self._labelled(each for each, size in tried if budget.take(size))

    def quoted(self, stale: Collection[str] = ()) -> list[Record]:
        """For a text that quotes a part of each, and so has places to fill and no bytes.

        Stale ones get half of the places at most, if others wait.
        """
        ids, focus = self.every.ids, self._focus
        tried = self._ranked if focus else list(map(ids.__getitem__, self.every.by_turns))
        sound = list(islice(filterfalse(stale.__contains__, tried), BRIEF_ITEMS))
        room = max(BRIEF_ITEMS // 2, BRIEF_ITEMS - len(sound)) if stale else 0
        admitted = {*sound, *islice(filter(stale.__contains__, tried), room)}
        chosen = set(islice(filter(admitted.__contains__, tried), BRIEF_ITEMS))
        records = self._labelled(islice(filter(chosen.__contains__, self._ranked), len(chosen)))
        return [evolve(each, passage=focus.passage(each)) for each in records] if focus else records

    def _labelled(self, ids: Iterable[str]) -> list[Record]:
        records = list(map(self.checker.labelled, filter(None, map(self.state.record, ids))))
        self.checker.remember()
        return records


def _for_work(every: Catalogue, points: dict[str, float]) -> list[str]:
    """Constraints, then the records that bear on the work, then what the project is."""
    related = sorted(filter(points.__contains__, every.ids), key=points.__getitem__, reverse=True)
    is_constraint = set(every.of_kind(Kind.CONSTRAINT)).__contains__
    unrelated = filterfalse(points.__contains__, every.of_kind(Kind.CONSTRAINT))
    constraints = [*filter(is_constraint, related), *unrelated]
    bearing = list(filterfalse(is_constraint, related))
    about = filterfalse(points.__contains__, every.of_kind(Kind.BRIEF))
    # Dozens of constraints must not crowd out all that is about this very work.
    among_the_best = sum(map(is_constraint, related[:BRIEF_ITEMS]))
    room = max(BRIEF_ITEMS - len(bearing), BRIEF_ITEMS // 2, among_the_best)
    return [*constraints[:room], *bearing, *constraints[room:], *about]
