"""Binds a record that still holds to today's content."""

from collections.abc import Sequence

from devtwin.evidence.explain import follow
from devtwin.model import events, ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import RecordContent
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.source import Source
from devtwin.model.vocabulary import Freshness
from devtwin.store.draft import content_hash
from devtwin.verbs.records.confirmation import leave_to_a_person
from devtwin.verbs.records.recording import check_hashes, live_record
from devtwin.verbs.records.sources import cite_all
from devtwin.verbs.records.viewing import show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes


@writes(show_record)
def revalidate(
    session: Session, record: str, *, sources: Sequence[str] = (), expect_hash: str | None = None
) -> str:
    """Say that a record still holds, and bind it to today's content.

    A given source takes the place of the record's only file, of lines that it overlaps, of the one
    stale source in its file, and of any that cannot be traced.
    """
    found = live_record(session, record)
    check_hashes([found], [expect_hash] if expect_hash else [])
    leave_to_a_person(session, found, "revalidate")
    given = cite_all(session, sources)
    kept = _kept(session, found, [source for source in given if source.path])
    content = RecordContent(
        kind=found.kind,
        title=found.title,
        body=found.body,
        sources=tuple(dict.fromkeys([*kept, *given])),
        when=found.when,
        applicability=found.applicability,
        supersedes=found.supersedes,
    )
    event = events.RecordRevalidate(id=found.id, hash=content_hash(content))
    session.draft.add(event, contents=(content,))
    return found.id


def _kept(session: Session, record: Record, given: list[Source]) -> list[Source]:
    """The record's sources as they stand today, less those that the given ones replace."""
    if given and sum(source.path is not None for source in record.sources) == 1:
        return [source for source in record.sources if source.path is None]
    verdicts = zip(record.sources, session.checker().verdicts(record), strict=True)
    stale = [source for source, verdict in verdicts if verdict.label != Freshness.CURRENT]
    kept = []
    for source in record.sources:
        today = _today(session, source) if source.path else source
        if today is None and not given:
            raise DevtwinError(
                Code.SOURCE_NOT_FOUND,
                f"{source} cannot be traced to today's files; say where it is now",
                remedy=Remedy("record revalidate", record=ids.short(record.id), sources=["PATH"]),
            )
        is_alone = source in stale and sum(each.path == source.path for each in stale) == 1
        if today and not any(_replaces(each, today, is_alone) for each in given):
            kept.append(today)
    return kept


def _replaces(given: Source, old: Source, only_stale_one_there: bool) -> bool:
    if given.path != old.path or only_stale_one_there:
        return given.path == old.path
    one, other = given.lines, old.lines
    return bool(one and other and one[0] <= other[1] and other[0] <= one[1])


def _today(session: Session, source: Source) -> Source | None:
    place = follow(session.checker().files, source)
    try:
        return place and session.citer.cite(place)
    except DevtwinError:
        return None
