"""The freshness of all records at once, for lists that filter and count by it."""

import os
from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from devtwin.briefing import suggestions
from devtwin.briefing.context import live_cards
from devtwin.briefing.pending import by_branch, where
from devtwin.briefing.suggestions import Suggestion
from devtwin.evidence.tally import file_stamp
from devtwin.git.repository import Status
from devtwin.model.record import Record, RecordCard
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, RecordStatus, one_of
from devtwin.search.index import Index
from devtwin.search.ranking import matches
from devtwin.search.words import terms
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.records.viewing import filtered_records, whole
from devtwin.verbs.session import Session

#: The labels in three groups. `unchecked` cites no code, or cannot be told in this checkout.
GROUPS = ("current", "stale", "unchecked")
_PAST = ("superseded", "retired", "rejected")
#: What a list can be narrowed to: a live record's status, or what became of a past one.
STANDINGS = (*RecordStatus, "accepted", *_PAST)
_TEXT_CHARACTERS = 400


def worktree_checksum(root: str, status: Status) -> str:
    """Changes with HEAD, with the branch, and with every save of a file that git sees."""
    facts: list[object] = [status.head, status.branch]
    facts += ((path, file_stamp(os.path.join(root, path))) for path in sorted(status.dirty))
    return f"{crc32(ascii(facts).encode()):08x}"


class KnownFreshness:
    """Each record's group. A server keeps one, and so checks anew only after a change."""

    def __init__(self) -> None:
        self._checksum = ""
        self._groups: dict[tuple[str, int], str] = {}

    def of(self, session: Session, cards: Sequence[RecordCard]) -> list[str]:
        checker, worktree = session.checker(), session.worktree
        assert worktree
        status = Status(worktree.head, worktree.branch, worktree.dirty)
        if (checksum := worktree_checksum(session.git.root, status)) != self._checksum:
            self._checksum, self._groups = checksum, {}
        # A fetch can end a record's wait with no change to the worktree.
        pending = {card.id for card in session.state.pending_records}
        for card in cards:
            if card.id not in pending and (card.id, card.version) not in self._groups:
                self._groups[card.id, card.version] = _group(session, card)
        checker.remember()
        return ["unchecked" if c.id in pending else self._groups[c.id, c.version] for c in cards]


def _group(session: Session, card: RecordCard) -> str:
    checker, record = session.checker(), whole(session, card)
    if checker.is_stale(record):
        return "stale"
    return "current" if card.places and checker.label(record) == Freshness.CURRENT else "unchecked"


@frozen
class Overview:
    records: Page[Record]
    #: How many would be listed under each of GROUPS.
    counts: dict[str, int]


def left_by_branches(session: Session) -> list[Suggestion]:
    """Records that a merge, a revert or a deleted branch has left in the wrong state."""
    state, live = session.state, live_cards(session.state, session.project)
    heirs = (whole(session, card) for card in live if state.predecessors[card.id])
    return suggestions.in_project(state, session.checker(), session.project, heirs)


def pending_by_branch(session: Session) -> dict[str, int]:
    return by_branch(session.state, _pending(session))


def _pending(session: Session) -> list[RecordCard]:
    return [card for card in session.state.pending_records if card.project in session.project.ids]


def awaited_branch(record: Record) -> str | None:
    return where(record.pending.branch, record.pending.on_main) if record.pending else None


def overview(
    session: Session,
    known: KnownFreshness,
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
    standing = status and one_of(STANDINGS, status, "status")
    cards = filtered_records(session, kind=kind, past=past or standing in _PAST)
    if standing:
        cards = [card for card in cards if whole(session, card).standing == standing]
    if pending_on:
        cards = [card for card in cards if awaited_branch(whole(session, card)) == pending_on]
    if text:
        cards = _matching(session, cards, text)
    groups = known.of(session, cards)
    if freshness:
        wanted = one_of(GROUPS, freshness, "freshness")
        cards = [card for card, group in zip(cards, groups, strict=True) if group == wanted]
    listed = page(cards, lambda c: session.checker().labelled(whole(session, c)), limit, offset)
    counts = Counter(groups)
    return Overview(listed, {group: counts[group] for group in GROUPS})


def _matching(session: Session, cards: list[RecordCard], text: str) -> list[RecordCard]:
    """As a filter should, it keeps only those that have every word."""
    state, query = session.state, terms(text[:_TEXT_CHARACTERS])
    index, by_id = Index(session.board, state), {card.id: card for card in cards}
    found = matches(index.records(cards), query, by_author=True)
    return [by_id[match.id] for match in found if match.has_every_term]
