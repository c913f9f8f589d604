"""Records, with their freshness: one in full, or a list."""

from itertools import compress
from typing import TYPE_CHECKING

from attrs import astuple, field

from devtwin.briefing.pending import Elsewhere, elsewhere
from devtwin.briefing.selection import in_brief_order
from devtwin.briefing.suggestions import Suggestion, suggestions_for
from devtwin.evidence.check import Checker
from devtwin.model.plain import INTERNAL
from devtwin.model.record import Record, RecordCard
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import STALE, Freshness, Kind, RecordStatus, Standing, one_of
from devtwin.verbs.lookup import find_record
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.session import Session

if TYPE_CHECKING:
    from devtwin.evidence.explain import SourceChange


@frozen
class RecordDetail(Record):
    #: What became of each stale source.
    changes: "tuple[SourceChange, ...]" = ()
    #: Of a new record: live ones that say nearly the same.
    similar: tuple[Record, ...] = ()
    #: Of a new successor that took over its predecessors' sources: those that are gone.
    dropped: tuple[str, ...] = ()
    confirmed_by: str | None = None
    #: Of an imported decision: its whole text, as Markdown.
    document: str | None = None
    #: Writes to it whose code this checkout lacks.
    elsewhere: tuple[Elsewhere, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    #: If the last write to it was made off the main line: which checkouts get it, and when.
    reach: str | None = field(default=None, metadata=INTERNAL)
    #: The records that it stands in place of in this checkout.
    replaces: tuple[str, ...] = field(default=(), metadata=INTERNAL)
    #: Whether the reader is an agent that may not revalidate it.
    needs_a_person: bool = field(default=False, metadata=INTERNAL)


def labelled(session: Session, record: Record) -> Record:
    return session.checker_of(record).labelled(record)


def show_record(session: Session, record: str) -> RecordDetail:
    # Listing records needs no events, and showing one reads its history.
    from devtwin.verbs.records.guards import confirmed_by, needs_a_person

    found = find_record(session, record)
    checker = session.checker_of(found)
    found = checker.labelled(found)
    stale = [source for source in found.sources if source.freshness in STALE and not found.pending]
    changes = tuple(_explained(checker, source) for source in stale)
    earlier = filter(None, map(session.state.record, session.state.predecessors[found.id]))
    return RecordDetail(  # type: ignore[misc]
        *astuple(found, recurse=False),
        changes=changes,
        confirmed_by=confirmed_by(session, found),
        document=found.full_text or None,
        elsewhere=tuple(elsewhere(session.state, [found.id])),
        suggestions=tuple(suggestions_for(session.state, checker, found)),
        reach=_reach(session, found),
        replaces=tuple(each.id for each in earlier if found.id in each.superseded_by),
        needs_a_person=needs_a_person(session, found) is not None,
    )


def _explained(checker: Checker, source: Source) -> "SourceChange":
    from devtwin.evidence.explain import explain  # It loads the parser.

    return explain(checker.files, source, checker.folder)


def _reach(session: Session, record: Record) -> str | None:
    state = session.state
    basis = getattr(state.history(record.id)[-1].event, "basis", None)
    if basis and basis.edits:
        is_nameless = basis.worktree or not basis.branch
        work = "your changes" if is_nameless else f"the code from {basis.branch}"
        return f"other checkouts get this with {work}"
    ended = [record] if record.retired else filter(None, map(state.record, record.supersedes))
    if basis and basis.head and any(s.fingerprint for each in ended for s in each.sources):
        return "this holds on every branch at once, since yours has not changed the cited code"
    return None


def similar(session: Session, record: Record) -> list[Record]:
    """Live records that say nearly the same, other than those proposed in its place."""
    from devtwin.search.similar import near_duplicates

    own = session.project.ids
    cards = (card for card in session.state.live_records if card.project in own)
    found = near_duplicates(session.state, cards, record)
    return [each for each in found if record.id not in each.supersedes]


def filtered_records(session: Session, kind: str | None, past: bool) -> list[RecordCard]:
    """Those in force here, then those that wait for their code or, with `past`, all the rest."""
    state, own, kinds = session.state, session.project.ids, [Kind.parse(kind)] if kind else Kind
    return [
        card
        for cards in (state.live_records, state.past_records if past else state.pending_records)
        for card in in_brief_order(c for c in cards if c.project in own and c.kind in kinds)
    ]


def has_status(session: Session, card: RecordCard, word: str | None) -> bool:
    if word == Standing.ACCEPTED:
        return card.status == RecordStatus.CONFIRMED and whole(session, card).accepted
    return not word or card.status == word


def list_records(
    session: Session,
    *,
    kind: str | None = None,
    status: str | None = None,
    freshness: str | None = None,
    past: bool = False,
    pending: bool = False,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Page[Record]:
    """In the order of a brief. `freshness` is a label or `stale`; `past` adds superseded ones.

    `pending` keeps only those that wait for code which this checkout lacks.
    """
    status = status and one_of((*RecordStatus, Standing.ACCEPTED), status, "status")
    cards = [c for c in filtered_records(session, kind, past) if has_status(session, c, status)]
    checker = session.checker()
    if pending:
        waiting = {card.id for card in session.state.pending_records}
        cards = [card for card in cards if card.id in waiting]
    if freshness:
        word = one_of((*Freshness, "stale"), freshness, "freshness")
        records = checker.check_all(whole(session, card) for card in cards)
        fit = (
            checker.is_stale(r) if word == "stale" else checker.label(r) == word for r in records
        )
        cards = list(compress(cards, fit))
    listed = page(cards, lambda card: checker.labelled(whole(session, card)), limit, offset)
    checker.remember()
    return listed


def whole(session: Session, card: RecordCard) -> Record:
    record = session.state.record(card.id)
    assert record
    return record
