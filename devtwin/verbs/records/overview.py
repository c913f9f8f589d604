"""Records as the web lists them: filtered, counted by freshness, or as a chain of successors."""

from collections import Counter
from collections.abc import Callable, Iterable

from devtwin.briefing.pending import by_branch, where
from devtwin.evidence.tally import Group, flagged, group_of
from devtwin.model.record import Record, RecordCard
from devtwin.model.values import frozen
from devtwin.model.vocabulary import RecordStatus, Standing, one_of
from devtwin.search.index import with_index
from devtwin.search.ranking import Matches
from devtwin.search.words import terms
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.records.viewing import filtered_records, whole
from devtwin.verbs.session import Session

_PAST = (Standing.SUPERSEDED, Standing.RETIRED, Standing.REJECTED)
_TEXT_CHARACTERS = 400


@frozen
class Overview:
    records: Page[Record]
    #: How many would be listed under each freshness.
    counts: dict[Group, int]


@frozen
class Lineage:
    #: Each before those that it replaced. Empty for a record that stands alone.
    items: list[Record]
    #: How many of the chain lie too far from the record to be listed.
    further: int


def pending_by_branch(session: Session) -> dict[str, int]:
    state, own = session.state, session.project.ids
    return by_branch(state, [card for card in state.pending_records if card.project in own])


def awaited_branch(record: Record) -> str | None:
    return where(record.pending.branch, record.pending.on_main) if record.pending else None


def overview(
    session: Session,
    *,
    text: str | None = None,
    kind: str | None = None,
    status: str | None = None,
    freshness: str | None = None,
    past: bool = False,
    pending_on: str | None = None,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Overview:
    """The best match first, or with no text in the order of a brief."""
    standing = status and one_of(Standing, status, "status")
    cards = filtered_records(session, kind, past or standing in _PAST)
    if standing:
        cards = [card for card in cards if whole(session, card).standing == standing]
    if pending_on:
        cards = [card for card in cards if awaited_branch(whole(session, card)) == pending_on]
    if text:
        cards = _matching(session, cards, text)
    groups = _groups(session, cards)
    if freshness:
        wanted = one_of(Group, freshness, "freshness")
        cards = [card for card, group in zip(cards, groups, strict=True) if group == wanted]
    listed = page(cards, lambda c: session.checker().labelled(whole(session, c)), limit, offset)
    session.checker().remember()
    return Overview(listed, dict.fromkeys(Group, 0) | Counter(groups))


def _groups(session: Session, cards: list[RecordCard]) -> list[Group]:
    state, checker = session.state, session.checker()
    known = flagged(state, session.project, checker, session.board.cache("stale"))
    tallied = {c.id for c in state.live_records if c.places and c.status != RecordStatus.PROPOSED}

    def group(card: RecordCard) -> Group:
        if card.id in tallied:
            return known.get(card.id, Group.CURRENT)
        return group_of(checker, whole(session, card)) if card.places else Group.UNCHECKED

    return list(map(group, cards))


def _matching(session: Session, cards: list[RecordCard], text: str) -> list[RecordCard]:
    """As a filter should, it keeps only those that have every word."""
    state, query = session.state, terms(text[:_TEXT_CHARACTERS])
    by_id = {card.id: card for card in cards}
    found = with_index(session.board, state, lambda index: Matches(index.records(by_id), query))
    return [by_id[each.id] for each in found if each.has_every_term]


def lineage(session: Session, record: Record, *, limit: int = 12) -> Lineage:
    """Up to `limit` successors, the record, and up to `limit` predecessors."""
    state = session.state

    def forebears(heir: Record) -> Iterable[str]:
        # A record does not name all that it replaced: that may have been decided after it was made.
        earlier = filter(None, map(state.record, state.predecessors[heir.id]))
        named = record.supersedes if heir.id == record.id else ()
        return [*named, *(each.id for each in earlier if heir.id in each.superseded_by)]

    later = _reached(session, record, lambda each: each.superseded_by)
    earlier = [each for i, each in _reached(session, record, forebears).items() if i not in later]
    chain = [*reversed([*later.values()][:limit]), record, *earlier[:limit]]
    return Lineage(chain if chain[1:] else [], len(later) + len(earlier) + 1 - len(chain))


def _reached(
    session: Session, start: Record, links: Callable[[Record], Iterable[str]]
) -> dict[str, Record]:
    """By id, the nearest first."""
    found, seen = [start], {start.id}
    for each in found:
        seen.update(new := sorted(set(links(each)) - seen))
        found += (r for r in map(session.state.record, new) if r and session.sees(r.project))
    return {each.id: each for each in found[1:]}
