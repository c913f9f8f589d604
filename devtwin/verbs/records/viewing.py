"""Records, with their freshness: one in full, or a list."""

from collections.abc import Sequence
from itertools import compress

from attrs import astuple, field, frozen

from devtwin.briefing.context import in_brief_order
from devtwin.evidence.check import Checker
from devtwin.evidence.explain import SourceChange, explain
from devtwin.model.plain import INTERNAL
from devtwin.model.record import Record, RecordCard
from devtwin.model.vocabulary import STALE, Freshness, Kind, RecordStatus, one_of
from devtwin.verbs.lookup import find_record
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.session import Session


@frozen
class RecordDetail(Record):
    #: What became of each stale source.
    changes: tuple[SourceChange, ...] = ()
    #: Of a new record: live ones that say nearly the same.
    similar: tuple[Record, ...] = ()
    #: Of a new successor that cites nothing: what the records before it cited.
    dropped: tuple[str, ...] = ()
    confirmed_by: str | None = None
    #: Of an imported decision: its whole text, as Markdown.
    document: str | None = None
    #: Whether the reader is an agent that may not revalidate it.
    needs_a_person: bool = field(default=False, metadata=INTERNAL)


def _own_checker(session: Session, record: Record) -> Checker:
    """That of the record's project, which in a monorepo may not be the nearest."""
    own = (project for project in session.state.projects if record.project in project.ids)
    return session.checker(next(own, None))


def labelled(session: Session, record: Record) -> Record:
    return _own_checker(session, record).labelled(record)


def show_record(session: Session, record: str) -> RecordDetail:
    # Listing records needs no events, and showing one reads its history.
    from devtwin.verbs.records.confirmation import confirmed_by, needs_a_person

    found = find_record(session, record)
    checker = _own_checker(session, found)
    found = checker.labelled(found)
    stale = [source for source in found.sources if source.freshness in STALE]
    changes = tuple(explain(checker.files, source, checker.folder) for source in stale)
    return RecordDetail(  # type: ignore[misc]
        *astuple(found, recurse=False),
        changes=changes,
        confirmed_by=confirmed_by(session, found),
        document=found.full_text or None,
        needs_a_person=needs_a_person(session, found) is not None,
    )


def filtered_records(
    session: Session, *, kind: str | None = None, status: str | None = None, past: bool = False
) -> list[RecordCard]:
    state, own = session.state, session.project.ids
    kinds = [Kind.parse(kind)] if kind else Kind
    statuses = [RecordStatus.parse(status)] if status else RecordStatus

    def chosen(cards: Sequence[RecordCard]) -> list[RecordCard]:
        return in_brief_order(
            c for c in cards if c.project in own and c.kind in kinds and c.status in statuses
        )

    return chosen(state.live_records) + (chosen(state.past_records) if past else [])


def list_records(
    session: Session,
    *,
    kind: str | None = None,
    status: str | None = None,
    freshness: str | None = None,
    past: bool = False,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Page[Record]:
    """In the order of a brief. `freshness` is a label or `stale`; `past` adds superseded ones."""
    cards = filtered_records(session, kind=kind, status=status, past=past)
    checker = session.checker()

    def view(card: RecordCard) -> Record:
        return checker.labelled(whole(session, card))

    if freshness:
        word = one_of((*Freshness, "stale"), freshness, "freshness")
        records = (whole(session, card) for card in cards)
        fits = (
            map(checker.is_stale, records)
            if word == "stale"
            else (checker.label(r) == word for r in records)
        )
        cards = list(compress(cards, fits))
    listed = page(cards, view, limit, offset)
    checker.remember()
    return listed


def whole(session: Session, card: RecordCard) -> Record:
    record = session.state.record(card.id)
    assert record
    return record
