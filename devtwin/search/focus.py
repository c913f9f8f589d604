"""How much each record bears on one piece of work."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from devtwin.evidence.check import Checker
from devtwin.model.record import Record
from devtwin.search.index import Index, cited_in, with_index
from devtwin.search.names import paths_named
from devtwin.search.passages import passage, prose_of, weight_in
from devtwin.search.places import citing, may_lead_to
from devtwin.search.ranking import Matches
from devtwin.search.segments import Segment
from devtwin.search.ties import width_of
from devtwin.search.words import terms
from devtwin.store.board import Board
from devtwin.store.state import State

_MOST_CHARACTERS = 20_000
_MOST_PATHS = 48
_PASSAGE = 300
# Sharing one common word is chance. Below this part of the best score, a record is left out.
_WEAK = 0.03
_CITES_THE_PLACE = 1000.0
# A path that the text mentions counts for less than the best match of words: it may be an aside.
_NAMED = 0.6


class Focus:
    """What a brief is for: a description, and the paths that the work touches."""

    def __init__(
        self, board: Board, state: State, checker: Checker, text: str, paths: Sequence[str]
    ) -> None:
        self._board, self._state, self._checker = board, state, checker
        self._text, self._paths, self._terms = text, paths, terms(text, loosely=False)

    def points(self, ids: Collection[str]) -> dict[str, float]:
        """Of those records that bear on the work at all."""
        return with_index(self._board, self._state, lambda index: self._points(index, ids))

    def _points(self, index: Index, ids: Collection[str]) -> dict[str, float]:
        segments, checker = index.records(ids), self._checker
        points = Matches(segments, self._terms).relative_points(above=_WEAK)
        for each in _named_in(self._text, segments, ids):
            points[each] = points.get(each, 0) + _NAMED
        for path in self._paths:
            suspects = cited_in(segments, may_lead_to(path, checker.worktree))
            for width, record in citing(self._state, checker, ids, suspects, path):
                closeness = 1 + 1 / (width + 1)
                points[record.id] = points.get(record.id, 0) + _CITES_THE_PLACE * closeness
        return points

    def passage(self, record: Record) -> str | None:
        """None where the start of its body says about as much."""
        text, terms = prose_of(record), self._terms
        if len(text) <= _PASSAGE or not terms:
            return None
        best = passage(text, terms, _PASSAGE)
        is_better = weight_in(best, terms) > 1.5 * weight_in(record.body[:_PASSAGE], terms)
        return best if is_better else None


def _named_in(text: str, segments: Sequence[Segment], ids: Collection[str]) -> set[str]:
    """The records whose id is in the text, or that cite a path which it mentions."""
    words = sorted(paths_named(text[:_MOST_CHARACTERS]), key=text.find)[:_MOST_PATHS]

    @cache
    def is_mentioned(path: str) -> bool:
        return any(f"/{path}".endswith(f"/{word}") or width_of(word, path) for word in words)

    named = cited_in(segments, lambda path, _: is_mentioned(path)) if words else set()
    short_ids = tuple(re.findall("rec_[0-9a-f]{8}", text))
    return named.union(each for each in (ids if short_ids else ()) if each.startswith(short_ids))
