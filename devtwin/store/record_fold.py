"""One record from its events."""

from collections.abc import Callable, Sequence

from devtwin.model.events import (
    LoggedEvent,
    RecordAdd,
    RecordContent,
    RecordRetire,
    RecordRevalidate,
    RecordStatus,
    RecordSupersede,
)
from devtwin.model.record import Record, RecordCard, Source

Contents = Callable[[str], RecordContent]


def first_add(history: Sequence[LoggedEvent]) -> tuple[LoggedEvent, RecordAdd] | None:
    """Clones that onboard or import the same thing each add it; the first one counts."""
    adds = ((logged, logged.event) for logged in history if isinstance(logged.event, RecordAdd))
    return next(adds, None)


def fold_record(
    history: Sequence[LoggedEvent], contents: Contents, next_of_origin: str | None = None
) -> Record | None:
    if (found := first_add(history)) is None:
        return None
    first, add = found
    content_hash, status, note, retired = add.hash, add.status, None, False
    revalidation, rejected = None, False
    successors = {next_of_origin} if next_of_origin else set()
    for logged in history:
        match logged.event:
            case RecordStatus() as change:
                status, note = change.status, change.note
            case RecordRetire() as retirement:
                retired, rejected = retired or not retirement.rejects, retirement.rejects
                note = retirement.note
            case RecordSupersede() as supersession:
                successors.add(supersession.successor)
            case RecordRevalidate() as event:
                content_hash, revalidation = event.hash, logged
    content = contents(content_hash)
    return Record(
        id=add.id,
        record_hash=f"sha256:{content_hash}",
        project=add.project,
        kind=content.kind,
        status=status,
        title=content.title,
        body=content.body,
        sources=content.sources,
        applicability=content.applicability,
        author=first.author,
        created_at=first.when,
        supersedes=content.supersedes,
        superseded_by=tuple(sorted(successors)),
        retired=retired or (rejected and status == "proposed"),
        note=note,
        revalidated_by=revalidation.author if revalidation else None,
        revalidated_at=revalidation.when if revalidation else None,
        origin=add.origin,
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
        [(source.path, _mark(source)) for source in record.sources if source.path],
        version,
    )


def _mark(source: Source) -> int | str | None:
    if source.fingerprint is None:
        return None
    anchor = source.fingerprint.anchor
    return source.fingerprint.digest[:8] if anchor is None else anchor
