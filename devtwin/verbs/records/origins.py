"""Records that mirror something outside the board, such as a README or an ADR."""

from devtwin.model import ids
from devtwin.model.events import RecordAdd, RecordContent
from devtwin.model.record import Record
from devtwin.model.vocabulary import RecordStatus
from devtwin.store.draft import content_hash
from devtwin.store.state import State


def of_answer(question_id: str) -> str:
    """The origin that every decision made of that question's answers shares."""
    return f"answer:{question_id}"


def latest(state: State, origin: str) -> Record | None:
    """The last version, leaving out any that was read from another branch's files."""
    versions = (state.record(each.record) for each in reversed(state.origins[origin]))
    return next((record for record in versions if record and not record.pending), None)


def says_the_same(record: Record, content: RecordContent) -> bool:
    """Whether the text is the same, whatever became of the sources."""
    return (record.kind, record.title, record.body) == (content.kind, content.title, content.body)


def next_version(
    origin: str,
    content: RecordContent,
    previous: Record | None,
    *,
    project: str,
    status: RecordStatus = RecordStatus.OBSERVED,
    at: str | None = None,
    by: str | None = None,
) -> RecordAdd:
    """The event that adds this content. Two clones that read the same thing make the same id."""
    place = [origin, previous.id if previous else ""]
    record_id = ids.textless_id(ids.RECORD, *place)
    if files := [f"{s} {s.fingerprint.digest}" for s in content.sources if s.fingerprint]:
        # The id that 0.1.0 makes too. It confirms no more of the text than the files' hashes do.
        parts = [*place, content.kind, content.title, content.body, *files]
        record_id = ids.origin_id(ids.RECORD, "\0".join(parts))
    return RecordAdd(
        id=record_id,
        project=project,
        hash=content_hash(content),
        status=status,
        origin=origin,
        at=at,
        by=by,
    )
