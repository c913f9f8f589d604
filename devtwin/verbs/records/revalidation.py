"""Binds a record that still holds to today's content."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from devtwin.model import events, ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import RecordContent
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.source import Source
from devtwin.model.variants import Binding
from devtwin.model.vocabulary import Freshness
from devtwin.store.draft import content_hash
from devtwin.store.record_fold import confirmations
from devtwin.verbs.lookup import stored_record
from devtwin.verbs.records import following
from devtwin.verbs.records.guards import leave_to_a_person, live_record
from devtwin.verbs.records.sources import cite_again, cite_all, load_ahead
from devtwin.verbs.records.viewing import show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes


@writes(show_record)
def revalidate(
    session: Session, record: str, *, sources: Sequence[str] = (), expect_hash: str | None = None
) -> str:
    """Say that a record still holds, and bind it to today's content.

    A given source takes the place of the record's only file, of lines that it overlaps, of the one
    stale source in its file, or of one that cannot be traced.
    """
    load_ahead(stored_record(session, record).sources)
    found = live_record(session, record, expect_hash)
    if not (found.pending and found.pending.abandoned):
        following.refuse_pending(found, "revalidate")
    leave_to_a_person(session, found, "revalidate")
    given = cite_all(session, sources)
    kept = _kept(session, found, [source for source in given if source.path])
    content = evolve(content_of(found), sources=tuple(dict.fromkeys([*kept, *given])))
    session.draft.add(rebinding(session, found, content), contents=(content,))
    return found.id


def content_of(record: Record) -> RecordContent:
    return RecordContent(
        kind=record.kind,
        title=record.title,
        body=record.body,
        sources=record.sources,
        when=record.when,
        applicability=record.applicability,
        supersedes=record.supersedes,
        salt=ids.salt(),
    )


def rebinding(session: Session, record: Record, content: RecordContent) -> events.RecordRevalidate:
    """Adds a binding. It replaces only those that cite other places and would never go stale."""
    cited = {_place(source) for source in content.sources if source.path}
    replaces = (
        each.hash
        for each in following.bindings_here(session, record)
        if not session.checker().is_stale(_bound(record, each))
        and {_place(s) for s in _as_today(session, _bound(record, each))} != cited
    )
    # A pending record is being taken in, and is to wait no longer.
    builds_on = [record] if record.supersedes and not record.pending else []
    return events.RecordRevalidate(
        id=record.id,
        hash=content_hash(content),
        replaces=tuple(replaces),
        confirmed=not session.is_agent and bool(confirmations(session.state.history(record.id))),
        basis=following.basis(session, content, builds_on=builds_on),
    )


def _bound(record: Record, binding: Binding) -> Record:
    return evolve(record, record_hash=f"sha256:{binding.hash}", sources=binding.sources)


def _as_today(session: Session, record: Record) -> Iterator[Source]:
    for source, verdict in zip(record.sources, session.checker().verdicts(record), strict=True):
        if source.path:
            yield evolve(source, path=verdict.path or source.path, lines=verdict.lines)


def _place(source: Source) -> tuple[object, ...]:
    return source.path, source.symbol or source.lines


def _kept(session: Session, record: Record, given: list[Source]) -> list[Source]:
    """The record's sources as they stand today, less those that the given ones replace."""
    if given and sum(source.path is not None for source in record.sources) == 1:
        return [source for source in record.sources if source.path is None]
    verdicts = zip(record.sources, session.checker().verdicts(record), strict=True)
    stale = [source for source, verdict in verdicts if verdict.label != Freshness.CURRENT]
    kept, lost, placed = [], [], set()
    for source in record.sources:
        today = cite_again(session, source) if source.path else source
        is_alone = source in stale and sum(each.path == source.path for each in stale) == 1
        heirs = {each for each in given if today and _replaces(each, today, is_alone)}
        placed |= heirs
        if today is None:
            lost.append(source)
        elif not heirs:
            kept.append(today)
    # A source that is named again as it stands takes the place of nothing.
    new = {_place(each) for each in given if each not in placed}
    if len(lost) > len(new):
        raise _untraced(record, lost, len(new))
    return kept


def _untraced(record: Record, lost: list[Source], given: int) -> DevtwinError:
    names = ", ".join(map(str, lost[:5])) + (" and more" if lost[5:] else "")
    advice = f"say where {'each' if lost[1:] else 'it'} is now"
    if given:
        advice = f"that is {len(lost)} sources and you gave {given}; {advice}, or supersede it"
    remedy = Remedy("record revalidate", record=ids.short(record.id), sources=["PATH"] * len(lost))
    message = f"{names} cannot be traced to today's files; {advice}"
    return DevtwinError(Code.SOURCE_NOT_FOUND, message, remedy=remedy)


def _replaces(given: Source, old: Source, only_stale_one_there: bool) -> bool:
    if given.path != old.path or only_stale_one_there:
        return given.path == old.path
    one, other = given.lines, old.lines
    return bool(one and other and one[0] <= other[1] and other[0] <= one[1])
