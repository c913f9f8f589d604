"""How much each record bears on one piece of work."""

import re
from collections.abc import Collection, Iterator, Sequence

from devtwin.evidence.check import Checker
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.search.index import Index, with_index
from devtwin.search.names import paths_named
from devtwin.search.passages import passage, prose_of, weight_in
from devtwin.search.places import citing_by_width, names_path
from devtwin.search.ranking import Matches
from devtwin.search.segments import Segment, unpacked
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
        points: dict[str, float] = {}
        if self._text.strip():
            points = with_index(self._board, self._state, lambda index: self._by_text(index, ids))
        wanted = set(ids) if self._paths else ()
        cards = [card for card in self._state.live_records if card.id in wanted] if wanted else []
        for path in self._paths:
            for width, record in citing_by_width(self._state, self._checker, cards, path):
                closeness = 1 + 1 / (width + 1)
                points[record.id] = points.get(record.id, 0) + _CITES_THE_PLACE * closeness
        return points

    def _by_text(self, index: Index, ids: Collection[str]) -> dict[str, float]:
        segments = index.records(ids)
        found = Matches(segments, self._terms).points
        best = max(found.values(), default=0)
        points = {each: value / best for each, value in found.items() if value > _WEAK * best}
        named = set(_citing_a_path_in(self._text, segments))
        if short_ids := tuple(re.findall("rec_[0-9a-f]{8}", self._text)):
            named.update(each for each in ids if each.startswith(short_ids))
        return points | {each: points.get(each, 0) + _NAMED for each in named}

    def passage(self, record: Record) -> str | None:
        """None where the start of its body says about as much."""
        text, terms = prose_of(record), self._terms
        if len(text) <= _PASSAGE or not terms:
            return None
        best = passage(text, terms, _PASSAGE)
        is_better = weight_in(best, terms) > 1.5 * weight_in(record.body[:_PASSAGE], terms)
        return best if is_better else None


def _citing_a_path_in(text: str, segments: Sequence[Segment]) -> Iterator[str]:
    words = sorted(paths_named(text[:_MOST_CHARACTERS]), key=text.find)[:_MOST_PATHS]
    for segment in segments if words else ():
        for path, numbers in segment.items.by_cited_path.items():
            if any(names_path(word, path) or is_within(path, word) for word in words):
                yield from (segment.items.ids[n] for n in set(unpacked(numbers)) - segment.hidden)
