"""Finds records that say nearly what another says."""

from collections.abc import Iterable
from functools import lru_cache

from devtwin.model.record import Record, RecordCard
from devtwin.search.words import telling_words
from devtwin.store.state import State


def near_duplicates(state: State, cards: Iterable[RecordCard], record: Record) -> list[Record]:
    title, body = telling_words(record.title), telling_words(record.body)
    starts, size = [word[:3].rstrip("i") for word in title], len(record.body.encode())
    found = []
    for card in cards:
        if card.id == record.id or card.id in record.supersedes:
            continue
        titles = _likeness(title, _title_words(card.title)) if _may_share(starts, card.title) else 0
        alike_in_size = len(body) > 4 and card.body_bytes == size
        if (titles >= 0.2 or alike_in_size) and (other := state.record(card.id)):
            other_body = telling_words(other.body)
            bodies = _likeness(body, other_body) if min(len(body), len(other_body)) > 4 else 0
            whole = _likeness(title | body, telling_words(other.title) | other_body)
            if (likeness := max(titles, bodies, whole)) >= 0.6:
                found.append((-likeness, other.id, other))
    return [other for _, _, other in sorted(found)[:3]]


_title_words = lru_cache(maxsize=8192)(telling_words)


def _may_share(starts: list[str], title: str) -> bool:
    """A quick look, since splitting every title into words would slow each write."""
    return not title.isascii() or 5 * sum(map(title.lower().__contains__, starts)) >= len(starts)


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0
