"""What a write to a record must pass: the record is as it was read, and is the writer's to change.

What a person confirmed, only a person undoes or renews. That is workflow, not security.
"""

from collections.abc import Sequence

from devtwin.briefing.conflicts import live_successors
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.vocabulary import RecordStatus
from devtwin.store.record_fold import confirmations
from devtwin.verbs.lookup import find_record
from devtwin.verbs.session import Session


def live_record(session: Session, typed: str, expect_hash: str | None = None) -> Record:
    if (record := find_record(session, typed)).live:
        return as_read(record, expect_hash)
    heirs = list(map(short, live_successors(session.state, record.id)))
    fate = f"was superseded by {', '.join(heirs)}" if heirs else "is no longer in force"
    raise DevtwinError(
        Code.SUPERSEDED,
        f"{short(record.id)} {fate}, so nothing was written",
        remedy=Remedy("record show", record=(heirs or [short(record.id)])[0]),
    )


def as_read(record: Record, expect_hash: str | None) -> Record:
    check_hashes([record], [expect_hash] if expect_hash else [])
    return record


def check_hashes(records: list[Record], expected: Sequence[str]) -> None:
    """Every hash given must be that of one of the records."""
    for typed in expected:
        start = "sha256:" + typed.strip().lower().removeprefix("sha256:").rstrip(".")
        if len(start) < 15 or not any(each.record_hash.startswith(start) for each in records):
            hashes = ", ".join(each.record_hash for each in records)
            raise DevtwinError(
                Code.HASH_MISMATCH,
                f"the record has changed, so nothing was written: its hash is {hashes}",
                remedy=Remedy("record show", record=short(records[0].id)),
            )


def needs_a_person(session: Session, record: Record) -> str | None:
    """Why this session may neither take the record out nor vouch for it anew, if it may not."""
    if not (session.is_agent and record.live):
        return None
    if record.status == RecordStatus.PROPOSED:
        is_own = record.author == session.identity
        return None if is_own else "it is someone else's proposal, and waits for a person"
    # Its history, not its status: otherwise a dispute would be the first step of a removal.
    if confirmed_by(session, record):
        return "a person confirmed it; you can dispute it, or propose a successor"
    if confirmations(session.state.history(record.id)):
        return "its document accepts it; you can dispute it, or change that and import it again"
    return None


def confirmed_by(session: Session, record: Record) -> str | None:
    """Who last confirmed it, whatever its status is now."""
    latest_first = reversed(confirmations(session.state.history(record.id)))
    return next((logged.author for logged in latest_first if not logged.is_imported), None)


def leave_to_a_person(session: Session, record: Record, action: str, by: str | None = None) -> None:
    if reason := needs_a_person(session, record):
        name = short(record.id)
        remedy = (
            Remedy("record supersede", title=None if by else "TITLE", targets=[name], by=by)
            if action == "supersede"
            else Remedy(f"record {action}", record=name)
        )
        raise for_a_person(f"{name} is not yours to {action}: {reason}", remedy)


def for_a_person(message: str, remedy: Remedy | None = None) -> DevtwinError:
    return DevtwinError(Code.NEEDS_A_PERSON, message, remedy=remedy, advice="a person can run")
