"""Which records a brief in text shows.

It prints only a passage of each, so unlike `context brief` it has places to fill and no bytes.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from attrs import evolve

from devtwin.briefing.context import Focus
from devtwin.evidence.check import Checker
from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.record import Record, RecordCard
from devtwin.model.vocabulary import Kind
from devtwin.store.state import State

#: How many places a kind gets for each one of any other kind.
_SHARES = {Kind.CONSTRAINT: 4, Kind.DECISION: 3, Kind.COMMAND: 2}


def shown_records(
    state: State,
    checker: Checker,
    ranked: Sequence[RecordCard],
    stale: Collection[str],
    focus: Focus | None,
) -> list[Record]:
    chosen = _fill_places(ranked if focus else _by_fair_shares(ranked), stale)
    found = (state.record(card.id) for card in ranked if card.id in chosen)
    records = list(map(checker.labelled, filter(None, found)))
    checker.remember()
    return [evolve(each, passage=focus.passage(each)) for each in records] if focus else records


def _by_fair_shares(cards: Sequence[RecordCard]) -> list[RecordCard]:
    """Every kind has a turn before any has a second, so that none crowds out the others."""
    taken: Counter[Kind] = Counter()
    turns = {}
    # The build commands, which onboarding read, come before those that were added since.
    for card in sorted(cards, key=lambda c: not (c.kind == Kind.COMMAND and c.is_onboarded)):
        turns[card.id] = taken[card.kind] / _SHARES.get(card.kind, 1)
        taken[card.kind] += 1
    return sorted(cards, key=lambda card: turns[card.id])


def _fill_places(ranked: Sequence[RecordCard], stale: Collection[str]) -> set[str]:
    """The ids of the first that fit. Stale ones get half of the places at most, if others wait."""
    doubtful = [card.id for card in ranked if card.id in stale]
    sound = len(ranked) - len(doubtful)
    passed_over = set(doubtful[max(BRIEF_ITEMS // 2, BRIEF_ITEMS - sound) :])
    return set([card.id for card in ranked if card.id not in passed_over][:BRIEF_ITEMS])


class Selection(NamedTuple):
    records: list[Record]
    #: How many of all the current records are stale, and how many cite no file.
    stale: int
    unchecked: int
    #: What the guides for agents name that is gone.
    dead_in_guides: Sequence[str]
