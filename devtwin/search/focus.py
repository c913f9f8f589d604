"""Orders records by how much they bear on one piece of work."""

from collections.abc import Sequence

from devtwin.evidence.check import Checker
from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.project import is_within
from devtwin.model.record import Record, RecordCard
from devtwin.model.vocabulary import Kind
from devtwin.search.index import Index
from devtwin.search.names import paths_named
from devtwin.search.passages import passage, prose_of, weight_in
from devtwin.search.places import citing_by_width, names_path
from devtwin.search.ranking import matches
from devtwin.search.words import terms as terms_of

_MOST_CHARACTERS = 20_000
_MOST_PATHS = 48
_PASSAGE = 300
# Sharing one common word is chance. Below this part of the best score, a record is left out.
_WEAK = 0.03
_CITES_THE_PLACE = 1000.0
# A path that the text mentions counts for less than the best match of words: it may be an aside.
_NAMED = 0.6


class WorkFocus:
    """What a brief is for: a description, and the paths that the work touches."""

    def __init__(self, index: Index, checker: Checker, text: str, paths: Sequence[str]) -> None:
        self._index, self._checker, self._text, self._paths = index, checker, text, paths
        self._terms = terms_of(text[:_MOST_CHARACTERS], loosely=False)

    def ranked(self, cards: list[RecordCard]) -> list[RecordCard]:
        """Constraints, then the records that bear on the work, then what the project is."""
        return _in_order(cards, self._points(cards))

    def passage(self, record: Record) -> str | None:
        """None where the start of its body says about as much."""
        text, terms = prose_of(record), self._terms
        if len(text) <= _PASSAGE or not terms:
            return None
        best = passage(text, terms, _PASSAGE)
        is_better = weight_in(best, terms) > 1.5 * weight_in(record.body[:_PASSAGE], terms)
        return best if is_better else None

    def _points(self, cards: list[RecordCard]) -> dict[str, float]:
        found = matches(self._index.records(cards), self._terms) if self._terms else []
        best = max((match.points for match in found), default=0)
        points = {m.id: m.points / best for m in found if m.points > _WEAK * best}
        for path in self._paths:
            for width, record in citing_by_width(self._index.state, self._checker, cards, path):
                points[record.id] = points.get(record.id, 0) + _CITES_THE_PLACE * (
                    1 + 1 / (width + 1)
                )
        for card in _named_in(self._text, cards):
            points[card.id] = points.get(card.id, 0) + _NAMED
        return points


def _in_order(cards: list[RecordCard], points: dict[str, float]) -> list[RecordCard]:
    ranked = sorted(cards, key=lambda card: -points.get(card.id, 0))
    constraints = [card for card in ranked if card.kind == Kind.CONSTRAINT]
    bearing = [card for card in ranked if card.id in points and card.kind != Kind.CONSTRAINT]
    about = [card for card in cards if card.kind == Kind.BRIEF and card.id not in points]
    # Dozens of constraints must not crowd out all that is about this very work.
    related = sum(
        card.kind == Kind.CONSTRAINT and card.id in points for card in ranked[:BRIEF_ITEMS]
    )
    room = max(BRIEF_ITEMS - len(bearing), BRIEF_ITEMS // 2, related)
    return constraints[:room] + bearing + constraints[room:] + about


def _named_in(text: str, cards: list[RecordCard]) -> list[RecordCard]:
    """The records whose id is in the text, or that cite a path which it mentions."""
    words = sorted(paths_named(text[:_MOST_CHARACTERS]), key=text.find)[:_MOST_PATHS]
    cited = {path for card in cards for path, _ in card.places} if words else set()
    named = {p for p in cited if any(names_path(w, p) or is_within(p, w) for w in words)}
    has_ids = "rec_" in text
    return [
        card
        for card in (cards if named or has_ids else ())
        if (has_ids and card.id[:12] in text) or any(path in named for path, _ in card.places)
    ]
