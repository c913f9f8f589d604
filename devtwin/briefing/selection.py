"""Which records a brief in text shows.

It prints only a passage of each, so unlike `context brief` it has places to fill and no bytes.
"""

from collections.abc import Collection, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple

from attrs import evolve

from devtwin.briefing.context import Catalogue, Focus
from devtwin.evidence.check import Checker
from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.record import Record
from devtwin.store.state import State


def shown_records(
    state: State,
    checker: Checker,
    every: Catalogue,
    ranked: Sequence[str],
    stale: Collection[str],
    focus: Focus | None,
) -> list[Record]:
    chosen = _fill_places(ranked if focus else every.by_turns, stale)
    found = map(state.record, filter(chosen.__contains__, ranked))
    records = list(map(checker.labelled, filter(None, found)))
    checker.remember()
    return [evolve(each, passage=focus.passage(each)) for each in records] if focus else records


def _fill_places(ranked: Sequence[str], stale: Collection[str]) -> set[str]:
    """The first that fit. Stale ones get half of the places at most, if others wait."""
    sound = list(islice(filterfalse(stale.__contains__, ranked), BRIEF_ITEMS))
    room = max(BRIEF_ITEMS // 2, BRIEF_ITEMS - len(sound))
    admitted = {*sound, *islice(filter(stale.__contains__, ranked), room)}
    return set(islice(filter(admitted.__contains__, ranked), BRIEF_ITEMS))


class Selection(NamedTuple):
    records: list[Record]
    #: How many of all the current records are stale, and how many cite no file.
    stale: int
    unchecked: int
    #: What the guides for agents name that is gone.
    dead_in_guides: Sequence[str]
