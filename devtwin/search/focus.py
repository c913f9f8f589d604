"""Orders records by how much they bear on one piece of work."""

from collections.abc import Sequence

from devtwin.evidence.check import Checker
from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.project import is_within
from devtwin.model.record import RecordCard
from devtwin.model.vocabulary import Kind
from devtwin.search.places import citing_by_width, names_path
from devtwin.search.ranking import documents, scores
from devtwin.search.words import LEADING_TERMS, paths_named, telling_terms
from devtwin.store.state import State

_MOST_CHARACTERS = 20_000
_MOST_PATHS = 48
_MOST_SCORED = 100
# Sharing one common word is chance. Below this part of the best score, a record is left out.
_WEAK = 0.2
_CITES_THE_PLACE = 1000.0
# A path that the text mentions counts as much as a rare word or two: it may be only an aside.
_NAMED = 12.0


def focused(
    state: State, checker: Checker, cards: list[RecordCard], text: str, paths: Sequence[str]
) -> list[RecordCard]:
    """Constraints, then the records that bear on the work, then what the project is."""
    points: dict[str, float] = {}
    if terms := telling_terms(text[:_MOST_CHARACTERS]):
        weights = [1 if place < LEADING_TERMS else 0.6 for place in range(len(terms))]
        found = scores(documents(state, "live", cards), terms, weights=weights, best=_MOST_SCORED)
        # Several shared words tell more than the sum of them.
        points = {cards[n].id: score.points * score.terms**0.5 for n, score in found.items()}
        least = _WEAK * max(points.values(), default=0)
        points = {record: value for record, value in points.items() if value >= least}
    for path in paths:
        for width, record in citing_by_width(state, checker, cards, path):
            points[record.id] = points.get(record.id, 0) + _CITES_THE_PLACE * (1 + 1 / (width + 1))
    for card in _named_in(text, cards):
        points[card.id] = points.get(card.id, 0) + _NAMED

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
