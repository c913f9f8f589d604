"""The search index: for each table of cards, a few segments in a cache beside the checkpoint.

The first read that needs it brings it up to date, so no write pays for it. Items that have changed
are marked as outdated where they were, and go into a new segment. That takes in any segments of
about its own size, so there are never many, and an item is seldom indexed again.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import compress, count
from typing import NamedTuple, NoReturn, TypeVar

from devtwin.model.record import RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.segments import MOST_ITEMS, Card, Header, Segment, stamp_of, unpacked
from devtwin.store.board import Board
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.lanes import sort_key
from devtwin.store.state import State
from devtwin.store.tables import Table

T = TypeVar("T")
# Raise it with any change to what a segment holds.
_LAYOUT = 8
# A table's cards are read in so many parts, and only those parts whose checksum has changed.
_PARTS = 64


class _Contents(NamedTuple):
    checksums: Sequence[int | None]
    headers: Sequence[Header]


class _DamagedError(Exception):
    """A page of the cache does not match its checksum."""


def _damaged() -> NoReturn:
    raise _DamagedError


def with_index(board: Board, state: State, read: Callable[["Index"], T]) -> T:
    """Damage shows only when a page is read, and then `read` starts again on a new index."""
    # A purge deletes the cache, but a search that was under way may have saved it again.
    cache, facts = board.cache("search"), {"layout": _LAYOUT, "erased": len(state.erased)}
    if cache.facts in ({}, facts):
        cache.facts, cache.rebuild = facts, _damaged
        with suppress(_DamagedError):
            return read(Index(cache, state))
    cache = Checkpoint(cache.path)
    cache.facts = facts
    return read(Index(cache, state))


class Index:
    def __init__(self, cache: Checkpoint, state: State) -> None:
        self._cache, self._state = cache, state.stored

    def tasks(self, projects: Collection[str], *, closed: bool = False) -> list[Segment]:
        """The open ones of those projects, or the closed. In a segment the most urgent is first."""
        state = self._state
        name, table = ("closed", state.closed_cards) if closed else ("open", state.open_cards)
        segments = self._segments(name, table)
        for segment in segments:
            for project, numbers in segment.items.by_project.items():
                segment.hidden.update(() if project in projects else unpacked(numbers))
        return segments

    def records(self, ids: Collection[str]) -> list[Segment]:
        segments = narrowed(self._segments("live", self._state.live_cards), ids)
        # What the fold calls past may be live in this checkout.
        if shown(segments) < len(ids):
            segments += narrowed(self._segments("past", self._state.past_cards), ids)
        return segments

    def _segments(self, name: str, table: Table[TaskCard] | Table[RecordCard]) -> list[Segment]:
        cache = self._cache
        contents = Table(cache, f"{name} contents ", 1, _Contents)
        kept = contents.get("") or _Contents([None] * _PARTS, ())
        segments = [Segment(cache, f"{name} {n}", header) for n, header in enumerate(kept.headers)]
        checksums, loaders = zip(*table.in_parts(_PARTS), strict=True)
        changed = {n for n, now in enumerate(checksums) if now is None or now != kept.checksums[n]}
        if not changed:
            return segments

        due: dict[str, tuple[Card, int]] = {c.id: (c, n) for n in changed for c in loaders[n]()}
        for segment in segments:
            _sort_out(segment, changed, due)
        while _should_merge_last(segments, len(due)):
            last = segments.pop()
            parts: Sequence[int] = unpacked(last.items.parts)
            for number, item in enumerate(last.items.ids):
                if number not in last.hidden and (card := table.get(item)):
                    due[item] = card, parts[number]
            last.clear()
        ordered = sorted(due.values(), key=_urgency)
        for start in range(0, len(ordered), MOST_ITEMS):
            from devtwin.search.indexing import new_segment

            cards, parts = zip(*ordered[start : start + MOST_ITEMS], strict=True)
            segments.append(
                new_segment(cache, f"{name} {len(segments)}", self._state, cards, parts)
            )
        headers = [each.header._replace(outdated=sorted(each.hidden)) for each in segments]
        contents.set("", _Contents(checksums, headers))
        cache.save()
        return segments


def _sort_out(segment: Segment, parts: set[int], due: dict[str, tuple[Card, int]]) -> None:
    """Of a segment's items in those parts: hide the outdated, and take the rest out of `due`."""
    items, stamps = segment.items, unpacked(segment.items.stamps)
    for number in compress(count(), map(parts.__contains__, unpacked(items.parts))):
        if number not in segment.hidden:
            item = items.ids[number]
            if item in due and stamp_of(due[item][0]) == stamps[number]:
                del due[item]
            else:
                segment.hidden.add(number)


def _should_merge_last(segments: list[Segment], due: int) -> bool:
    is_any_mostly_outdated = any(2 * len(each.hidden) > each.header.size for each in segments)
    return bool(segments) and (is_any_mostly_outdated or shown(segments[-1:]) <= 2 * due)


def _urgency(entry: tuple[Card, int]) -> tuple[object, ...]:
    card, _ = entry
    return sort_key(card) if isinstance(card, TaskCard) else ()


def narrowed(segments: list[Segment], ids: Collection[str]) -> list[Segment]:
    """The segments, with every other item hidden."""
    wanted = set(ids)
    for segment in segments:
        if not wanted.issuperset(held := segment.items.ids):
            segment.hidden.update(n for n, each in enumerate(held) if each not in wanted)
    return segments


def cited_in(
    segments: Sequence[Segment], fits: Callable[[str, int | str | None], bool]
) -> set[str]:
    return {each for segment in segments for each in segment.citing(fits)}


def shown(segments: Sequence[Segment]) -> int:
    return sum(each.header.size - len(each.hidden) for each in segments)
