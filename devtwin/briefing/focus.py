"""Orders records by how much they bear on one piece of work."""

from collections.abc import Sequence

from devtwin.briefing.context import MOST_ITEMS
from devtwin.briefing.freshness.check import Checker
from devtwin.briefing.places import citing, names_path, paths_named
from devtwin.briefing.ranking import documents, scores
from devtwin.briefing.words import telling_terms
from devtwin.model.record import RecordCard
from devtwin.store.state import State

# A description's first words say what the work is, and each one costs a scan.
_MOST_TERMS = 48
# Sharing one common word is chance. Below this part of the best score, a record is left out.
_WEAK = 0.2
_CITES_THE_PLACE = 1000.0


def focused(
    state: State, checker: Checker, cards: list[RecordCard], text: str, paths: Sequence[str]
) -> list[RecordCard]:
    """Constraints, then the records that bear on the work, then what the project is."""
    points: dict[str, float] = {}
    if terms := telling_terms(text)[:_MOST_TERMS]:
        found = scores(documents(state, "live", cards), terms)
        best = max((score.points for score in found.values()), default=0)
        points = {cards[n].id: s.points for n, s in found.items() if s.points >= best * _WEAK}
    for path in paths:
        for rank, record in enumerate(citing(state, checker, cards, path)):
            points[record.id] = points.get(record.id, 0) + _CITES_THE_PLACE * (1 + 1 / (rank + 1))
    words = list(paths_named(text))[:_MOST_TERMS]
    for card in cards if words or "rec_" in text else ():
        named = (names_path(word, path) for path, _ in card.places for word in words)
        if card.id[:12] in text or any(named):
            points[card.id] = points.get(card.id, 0) + _CITES_THE_PLACE

    ranked = sorted(cards, key=lambda card: -points.get(card.id, 0))
    constraints = [card for card in ranked if card.kind == "constraint"]
    bearing = [card for card in ranked if card.id in points and card.kind != "constraint"]
    about = [card for card in cards if card.kind == "brief" and card.id not in points]
    # Dozens of constraints must not crowd out all that is about this very work.
    room = max(MOST_ITEMS - len(bearing), MOST_ITEMS // 2)
    return constraints[:room] + bearing + constraints[room:] + about
