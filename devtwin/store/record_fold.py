"""One record from its events."""

from collections.abc import Callable, Sequence

from devtwin.model.events import (
    LoggedEvent,
    RecordAdd,
    RecordContent,
    RecordSetStatus,
)
from devtwin.model.events.records import RecordEvent, RecordState
from devtwin.model.record import CitedPath, Record, RecordCard
from devtwin.model.source import Source
from devtwin.model.vocabulary import RecordStatus

Contents = Callable[[str], RecordContent]


def first_add(history: Sequence[LoggedEvent]) -> tuple[LoggedEvent, RecordAdd] | None:
    """Clones that onboard or import the same thing each add it; the first one counts."""
    adds = ((logged, logged.event) for logged in history if isinstance(logged.event, RecordAdd))
    return next(adds, None)


def confirmations(history: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    return [
        logged
        for logged in history
        if isinstance(logged.event, RecordAdd | RecordSetStatus)
        and logged.event.status == RecordStatus.CONFIRMED
    ]


def fold_record(
    history: Sequence[LoggedEvent], contents: Contents, next_of_origin: str | None = None
) -> Record | None:
    if (found := first_add(history)) is None:
        return None
    first, add = found
    state = RecordState(add.hash, add.status, successors=set(filter(None, [next_of_origin])))
    for logged in history:
        assert isinstance(logged.event, RecordEvent)
        logged.event.apply(state, logged)
    content, revalidation = contents(state.content_hash), state.revalidation
    return Record(
        id=add.id,
        record_hash=f"sha256:{state.content_hash}",
        project=add.project,
        kind=content.kind,
        status=state.status,
        title=content.title,
        body=content.body,
        sources=content.sources,
        applicability=content.applicability,
        author=first.author,
        created_at=first.when,
        supersedes=content.supersedes,
        superseded_by=tuple(sorted(state.successors)),
        retired=state.retired or (state.rejected and state.status == RecordStatus.PROPOSED),
        note=state.note,
        revalidated_by=revalidation.author if revalidation else None,
        revalidated_at=revalidation.when if revalidation else None,
        origin=add.origin,
        when=content.when,
        full_text=state.full_text,
        ties=state.ties,
        accepted=state.status == RecordStatus.CONFIRMED
        and all(logged.is_imported for logged in confirmations(history)),
    )


def record_card(record: Record, version: int) -> RecordCard:
    return RecordCard(
        record.id,
        record.project,
        record.kind,
        record.status,
        record.title,
        record.created_at,
        len(record.body.encode()),
        [CitedPath(source.path, _checksum(source)) for source in record.sources if source.path],
        version,
        record.when,
    )


def _checksum(source: Source) -> int | str | None:
    if source.fingerprint is None:
        return None
    anchor = source.fingerprint.anchor
    return source.fingerprint.digest[:8] if anchor is None else anchor
