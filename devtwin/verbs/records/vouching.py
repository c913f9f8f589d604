"""What a person confirmed, only a person undoes or renews. A rule of workflow, not of security."""

from devtwin.model.errors import DevtwinError
from devtwin.model.events import RecordAdd, RecordStatus
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.verbs.session import Session


def needs_a_person(session: Session, record: Record) -> str | None:
    """Why this session may neither take the record out nor vouch for it anew, if it may not."""
    if not (session.is_agent and record.live):
        return None
    if record.status == "proposed":
        is_own = record.author == session.identity
        return None if is_own else "it is someone else's proposal, and waits for a person"
    # Its history, not its status: otherwise a dispute would be the first step of a removal.
    if confirmed_by(session, record):
        return "a person confirmed it; you can dispute it, or propose a successor"
    return None


def confirmed_by(session: Session, record: Record) -> str | None:
    """Who last confirmed it, whatever its status is now."""
    for logged in reversed(session.state.history(record.id)):
        if (
            isinstance(logged.event, RecordAdd | RecordStatus)
            and logged.event.status == "confirmed"
        ):
            return logged.author
    return None


def leave_to_a_person(session: Session, record: Record, action: str, arguments: str = "") -> None:
    if reason := needs_a_person(session, record):
        name = short(record.id)
        raise for_a_person(
            f"{name} is not yours to {action}: {reason}", f"{action} {arguments or name}"
        )


def for_a_person(message: str, command: str | None = None) -> DevtwinError:
    remedy = command and f"devtwin record {command}"
    return DevtwinError("NEEDS_A_PERSON", message, remedy=remedy, advice="a person can run")
