"""BM25 over a scan of the searchable text. `make bench-relevance` chose its constants."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from devtwin.search.index import Documents
from devtwin.search.words import Term

_K1, _B = 4.0, 0.9
_TITLE_BONUS = 6
_LOOSE = 0.5
_IN_A_ROW = 0.3
# Up to so many terms, each gets a scan of its own. More are a description, and match by stem alone.
_FEW_TERMS = 12
# Of a description's matches, only so many are worth counting words in.
_MOST_SCORED = 120


class Match(NamedTuple):
    """Sorts the best last."""

    has_every_term: bool
    points: float
    id: str


def matches(documents: Documents, terms: Sequence[Term], *, by_author: bool = False) -> list[Match]:
    """Each document that has any of the terms, the best first."""
    texts, total = documents.texts, len(documents.ids)
    if is_short := len(terms) <= _FEW_TERMS:
        terms = [_completed(term, texts) for term in terms]
        holders = [_holders(term, texts) for term in terms]
    else:
        holders = _holders_by_stem(terms, texts)
    if by_author and is_short:
        for term, having in zip(terms, holders, strict=True):
            having.update(_holders(Term(term.stem), documents.authors))
    if not any(holders):
        return []
    average = sum(map(len, texts)) / total

    def worth(weight: float, holding: int) -> float:
        return weight * (_K1 + 1) * math.log(1 + (total - holding + 0.5) / (holding + 0.5))

    found = Counter(place for having in holders for place in having)
    damping = {place: _K1 * (1 - _B + _B * len(texts[place]) / average) for place in found}
    weighted = [(t, h, worth(t.weight, len(h))) for t, h in zip(terms, holders, strict=True)]
    points, scored = dict.fromkeys(found, 0.0), set(found)
    if not is_short:
        rough = dict(points)
        for _, having, value in weighted:
            for place in having:
                rough[place] += value / (3 + damping[place])
        scored = set(sorted(rough, key=lambda p: (rough[p], documents.ids[p]))[-_MOST_SCORED:])
    for (one, having, _), (other, also, _) in pairwise(weighted.copy()):
        pair = one.stem + other.stem[1:]
        if both := {place for place in having & also & scored if pair in texts[place]}:
            weight = _IN_A_ROW * math.sqrt(one.weight * other.weight)
            weighted.append((Term(pair), both, worth(weight, len(both))))
    for term, having, value in weighted:
        for place in having & scored:
            times = _times(term, documents.titles[place], texts[place])
            points[place] += value * times / (times + damping[place])
    ranked = (Match(found[p] == len(terms), value, documents.ids[p]) for p, value in points.items())
    return sorted(ranked, reverse=True)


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


def _holders_by_stem(terms: Sequence[Term], texts: Sequence[str]) -> list[set[int]]:
    holders: dict[str, set[int]] = {term.stem.strip(): set() for term in terms}
    stems = set(holders)
    for place, text in enumerate(texts):
        for stem in stems.intersection(text.split()):
            holders[stem].add(place)
    return [
        _holders(t, texts) if " " in s else holders[s] for t, s in zip(terms, holders, strict=True)
    ]


def _completed(term: Term, texts: Sequence[str]) -> Term:
    """`authenticat` starts a word, but is longer than its stem. So if it finds nothing, cut it."""
    if not term.loose or term.loose.endswith(" ") or any(map(term.is_in, texts)):
        return term
    cut = (term.loose[:-letters] + " " for letters in range(1, 5) if len(term.loose) - letters > 6)
    stem = next((each for each in cut if any(each in text for text in texts)), term.stem)
    return term._replace(stem=stem)
