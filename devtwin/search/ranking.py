"""BM25 over the index. `make bench-relevance` chose its constants."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from heapq import merge
from itertools import groupby, pairwise
from operator import sub
from typing import NamedTuple

from devtwin.search.index import shown
from devtwin.search.segments import Segment, Zone
from devtwin.search.words import Term

_K1, _B = 5.0, 0.9
_TITLE_BONUS = 4
_LOOSE = 0.5
_IN_A_ROW = 0.25
# Up to so many terms are a query. More are a description of work, which matches by whole stems
# alone, and of which nothing needs to have every word.
_FEW_TERMS = 6

#: How often each item of a segment has a term, by its number.
_Counts = Mapping[int, float]


class Match(NamedTuple):
    points: float
    #: It orders those with equal points, the same in every clone.
    id: str
    has_every_term: bool
    #: Where its texts are. None for one that was put first.
    segment: Segment | None = None


class _Found(NamedTuple):
    """The matches in one segment, by their numbers. Few of them are ever looked up."""

    segment: Segment
    points: dict[int, float]
    #: One for each term.
    counts: Sequence[_Counts]


class Matches:
    """The items that have any of the terms, the best first. Those in `first` precede them all."""

    def __init__(
        self, segments: Sequence[Segment], terms: Sequence[Term], first: Sequence[str] = ()
    ) -> None:
        self._found: list[_Found] = []
        self._first = first
        self._is_query = len(terms) <= _FEW_TERMS
        if not (terms and (total := shown(segments))):
            return
        if self._is_query:
            terms = [_completed(term, segments) for term in terms]
        else:
            terms = [Term(term.phrase, weight=term.weight) for term in terms]
        pairs = [
            Term(one.phrase + other.phrase, weight=_IN_A_ROW * math.sqrt(one.weight * other.weight))
            for one, other in pairwise(terms)
        ]
        counts = [[_counts(segment, term) for term in (*terms, *pairs)] for segment in segments]
        holders = (sum(map(len, of_term)) for of_term in zip(*counts, strict=True))
        worths = [
            term.weight * (_K1 + 1) * math.log(1 + (total - having + 0.5) / (having + 0.5))
            for term, having in zip((*terms, *pairs), holders, strict=True)
        ]
        average = sum(map(_words_shown, segments)) / total
        for segment, of_terms in zip(segments, counts, strict=True):
            points = _scored(of_terms, worths, segment.items.lengths, average)
            for item in filter(segment.items.ids.__contains__, first):
                points.pop(segment.items.ids.index(item), None)
            self._found.append(_Found(segment, points, of_terms[: len(terms)]))

    def relative_points(self, above: float) -> dict[str, float]:
        """By id and as parts of the best, for those with more than that part."""
        best = max((max(each.points.values(), default=0) for each in self._found), default=0)
        least, found = above * best, dict[str, float]()
        for segment, points, _ in self._found:
            ids = segment.items.ids
            found |= {ids[item]: value / best for item, value in points.items() if value > least}
        return found

    @cached_property
    def _complete(self) -> list[set[int]]:
        """In each segment, the items that have every term."""
        return [set(points).intersection(*counts) for _, points, counts in self._found]

    @property
    def has_any_complete(self) -> bool:
        return bool(self._first) or any(self._complete)

    def __len__(self) -> int:
        return len(self._first) + sum(len(each.points) for each in self._found)

    def __iter__(self) -> Iterator[Match]:
        yield from (Match(0, item, True) for item in self._first)
        found, complete = self._found, self._complete
        groups: list[Iterable[Iterable[int]]] = [(each.points for each in found)]
        if self._is_query:
            groups = [complete, map(sub, (each.points.keys() for each in found), complete)]
        for group in groups:
            yield from merge(*map(_best_first, found, group, complete), reverse=True)


def _best_first(found: _Found, items: Iterable[int], complete: set[int]) -> Iterator[Match]:
    segment, points_of = found.segment, found.points.__getitem__
    for points, equals in groupby(sorted(items, key=points_of, reverse=True), points_of):
        matches = (Match(points, segment.items.ids[n], n in complete, segment) for n in equals)
        yield from sorted(matches, reverse=True)


def _scored(
    counts: Sequence[_Counts], worths: Sequence[float], lengths: Sequence[int], average: float
) -> dict[int, float]:
    points: dict[int, float] = {}
    least, per_word = _K1 * (1 - _B), _K1 * _B / (average or 1)
    for times, worth in zip(counts, worths, strict=True):
        for item, count in times.items():
            gain = worth * count / (count + least + per_word * lengths[item])
            points[item] = points.get(item, 0.0) + gain
    return points


def _words_shown(segment: Segment) -> int:
    return segment.header.words - sum(map(segment.items.lengths.__getitem__, segment.hidden))


def _counts(segment: Segment, term: Term) -> _Counts:
    """A loose match counts only where there is no exact one."""
    counts: dict[int, float] = {}
    if term.or_author:
        counts = dict.fromkeys(segment.holders(Zone.AUTHOR, term.phrase), _LOOSE)
    if term.parts or term.start:
        by_parts = partial(segment.holders, phrase=term.parts)
        by_start = partial(segment.holders_by_start, start=term.start, but=term.phrase[0])
        loose = _tally(by_parts if term.parts else by_start, _TITLE_BONUS // 2)
        counts.update((item, _LOOSE * count) for item, count in loose.items())
    exact = _tally(partial(segment.holders, phrase=term.phrase), _TITLE_BONUS)
    found = {**counts, **exact} if counts else exact
    for item in found.keys() & segment.hidden:
        found.pop(item)
    return found


def _tally(holders: Callable[[Zone], Iterable[int]], title_bonus: int) -> Counter[int]:
    if counts := Counter(holders(Zone.TEXT)):
        counts.update(list(set(holders(Zone.TITLE))) * title_bonus)
    return counts


def _completed(term: Term, segments: Sequence[Segment]) -> Term:
    """`authenticat` starts a word, but is longer than its stem. So if it finds nothing, cut it."""
    cuts = (term.start[:-letters] for letters in range(1, 5) if len(term.start) - letters > 5)
    if not (shorter := [term._replace(phrase=(stem,)) for stem in cuts]):
        return term
    return next((t for t in (term, *shorter) if any(_counts(each, t) for each in segments)), term)
