"""BM25 over the index. `make bench-relevance` chose its constants."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise

from devtwin.search.index import shown
from devtwin.search.segments import Field, Segment, Zone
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


class Matches:
    """The items that have any of the terms. It yields their ids, the best first."""

    def __init__(self, segments: Sequence[Segment], terms: Sequence[Term]) -> None:
        self.points: dict[str, float] = {}
        self.with_every_term: set[str] = set()
        self._found: list[tuple[Segment, dict[str, float]]] = []
        self._first: Sequence[str] = ()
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
            id_of = segment.items.ids.__getitem__
            points = _scored(of_terms, worths, segment.items.lengths, average)
            found = dict(zip(map(id_of, points), points.values(), strict=True))
            self._found.append((segment, found))
            self.points |= found
            complete = set(of_terms[0]).intersection(*of_terms[1 : len(terms)])
            self.with_every_term.update(map(id_of, complete))

    def fields(self, item: str) -> Sequence[Field]:
        return next(segment.fields[item] for segment, found in self._found if item in found)

    def put_first(self, ids: Sequence[str]) -> None:
        self._first = ids
        self.points.update(dict.fromkeys(ids, 0))
        self.with_every_term.update(ids)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[str]:
        yield from self._first
        complete = self.with_every_term if self._is_query else set()
        for group in (complete, self.points.keys() - complete):
            ranked = sorted(
                group.difference(self._first), key=self.points.__getitem__, reverse=True
            )
            # By id, so that every clone has the same order.
            for _, equals in groupby(ranked, self.points.__getitem__):
                yield from sorted(equals, reverse=True)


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
    counts.update(_tally(partial(segment.holders, phrase=term.phrase), _TITLE_BONUS))
    for item in counts.keys() & segment.hidden:
        del counts[item]
    return counts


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
