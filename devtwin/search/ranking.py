"""BM25 over a scan of the searchable text. `make bench-relevance` chose its constants."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from devtwin.search.index import Documents
from devtwin.search.words import Term

_K1, _B = 5.0, 0.9
_TITLE_BONUS = 4
_LOOSE = 0.5
_IN_A_ROW = 0.25
# Up to so many terms are a query, and each gets a scan. More are a description of work, which
# matches by whole stems alone, and of which nothing needs to have every word.
_FEW_TERMS = 6
# Words in a row are looked for only in so many of the best documents.
_MOST_COMPARED = 60


class Match(NamedTuple):
    has_every_term: bool
    points: float
    id: str


def matches(documents: Documents, terms: Sequence[Term], *, by_author: bool = False) -> list[Match]:
    """Each document that has any of the terms, the best first."""
    texts, total = documents.texts, len(documents.ids)
    if is_query := len(terms) <= _FEW_TERMS:
        terms = [_completed(term, texts) for term in terms]
        counts = [_counts(documents, term, by_author) for term in terms]
    else:
        counts = _counts_by_stem(documents, terms)
    found = Counter(chain.from_iterable(counts))
    average = sum(map(len, texts)) / total if found else 1
    damping = {place: _K1 * (1 - _B + _B * len(texts[place]) / average) for place in found}
    points = dict.fromkeys(found, 0.0)

    def score(weight: float, times: Mapping[int, float], holders: float) -> None:
        worth = weight * (_K1 + 1) * math.log(1 + (total - holders + 0.5) / (holders + 0.5))
        for place, count in times.items():
            points[place] += worth * count / (count + damping[place])

    for term, times in zip(terms, counts, strict=True):
        score(term.weight, times, len(times))
    best = set(nlargest(_MOST_COMPARED, points, key=lambda p: (points[p], documents.ids[p])))
    for (one, having), (other, also) in pairwise(zip(terms, counts, strict=True)):
        pair, both = Term(one.stem + other.stem[1:]), having.keys() & also.keys()
        compared = both & best
        if holding := [place for place in compared if pair.stem in texts[place]]:
            times = {p: _times(pair, documents.titles[p], texts[p]) for p in holding}
            estimate = len(holding) * len(both) / len(compared)
            score(_IN_A_ROW * math.sqrt(one.weight * other.weight), times, estimate)
    ranked = (Match(found[p] == len(terms), value, documents.ids[p]) for p, value in points.items())
    return sorted(ranked, key=None if is_query else itemgetter(1, 2), reverse=True)


def _counts(documents: Documents, term: Term, by_author: bool) -> dict[int, float]:
    """How often each document that has the term has it, by its place."""
    places = _holders(term, documents.texts)
    places |= _holders(Term(term.stem), documents.authors) if by_author else set()
    return {p: _times(term, documents.titles[p], documents.texts[p]) for p in places}


def _counts_by_stem(documents: Documents, terms: Sequence[Term]) -> list[dict[int, float]]:
    """The same for many terms, in one pass over each document."""
    counts: dict[str, dict[int, float]] = {term.stem.strip(): {} for term in terms}
    for place, (title, text) in enumerate(zip(documents.titles, documents.texts, strict=True)):
        for stem in filter(counts.__contains__, text.split()):
            times = counts[stem]
            times[place] = (times.get(place) or _TITLE_BONUS * (f" {stem} " in title)) + 1
    # A pair of letters of an unspaced script is two words of the text.
    return [
        _counts(documents, term, by_author=False) if " " in stem else times
        for term, (stem, times) in zip(terms, counts.items(), strict=True)
    ]


def _times(term: Term, title: str, text: str) -> float:
    if count := text.count(term.stem):
        return count + _TITLE_BONUS * (term.stem in title)
    if term.loose and (count := text.count(term.loose)):
        return _LOOSE * (count + _TITLE_BONUS / 2 * (term.loose in title))
    return _LOOSE  # It is an author's name.


def _holders(term: Term, texts: Sequence[str]) -> set[int]:
    stem, loose, _ = term
    if loose and not stem.startswith(loose):
        return {place for place, text in enumerate(texts) if stem in text or loose in text}
    start = loose or stem
    return {place for place, text in enumerate(texts) if start in text}


def _completed(term: Term, texts: Sequence[str]) -> Term:
    """`authenticat` starts a word, but is longer than its stem. So if it finds nothing, cut it."""
    if not term.loose or term.loose.endswith(" ") or any(map(term.is_in, texts)):
        return term
    cut = (term.loose[:-letters] + " " for letters in range(1, 5) if len(term.loose) - letters > 6)
    stem = next((each for each in cut if any(each in text for text in texts)), term.stem)
    return term._replace(stem=stem)
