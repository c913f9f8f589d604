"""The tools that write records. What a person confirmed, only a person undoes or renews."""

from collections.abc import Sequence
from typing import Annotated, Any

from devtwin.mcp.tool import ADDS, CHANGES, tool
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import RecordAdd, RecordStatus
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.vocabulary import KINDS, one_of
from devtwin.render.records import record_done
from devtwin.verbs import records
from devtwin.verbs.lookup import find_record
from devtwin.verbs.session import Session

_STATUSES = ("observed", "proposed")
#: Each action, and what it takes beside the record.
_ACTIONS = {"revalidate": "sources", "dispute": "note", "retire": "note", "supersede": "by"}


@tool(ADDS, files=True)
def add_record(
    session: Session,
    *,
    title: Annotated[str, "The claim, in one line"],
    kind: Annotated[str | None, KINDS] = None,
    body: str = "",
    sources: Annotated[Sequence[str], "path#Symbol, path:10-40, path, commit:, task:, url:"] = (),
    status: Annotated[str, _STATUSES] = "observed",
    supersedes: Sequence[str] = (),
    branch: Annotated[str | None, "If it holds only there"] = None,
) -> str:
    """Record what the next session should know. Cite the narrowest code: the record is flagged
    when that changes. observed (default) is what you checked; proposed waits for a person. No
    secrets.
    """
    if status.strip().lower() == "confirmed":
        raise _for_a_person("only a person confirms a record; add it as observed or proposed")
    status = one_of(_STATUSES, status, "status that an agent can give")
    fields: dict[str, Any] = {"kind": kind, "body": body, "sources": sources, "branch": branch}
    if not supersedes:
        if kind is None:
            raise invalid(f"a new record needs a kind; choose from {', '.join(KINDS)}")
        added = records.add_record(session, title, status=status, **fields)
        return record_done("Recorded", added)
    _ = session.project
    # Under the lock, so that a confirmation cannot come between the look and the write.
    with session.write():
        if any(needs_a_person(session, find_record(session, each)) for each in supersedes):
            status = "proposed"
        added = records.supersede(session, title, targets=supersedes, status=status, **fields)
    return record_done("Recorded", added)


@tool(CHANGES, files=True)
def update_record(
    session: Session,
    *,
    record: str,
    action: Annotated[str, tuple(_ACTIONS)],
    note: str | None = None,
    sources: Annotated[Sequence[str], "Where cited code is now"] = (),
    by: str | None = None,
) -> str:
    """revalidate a stale record you checked still holds, dispute or retire one (say why in note),
    or supersede it by an existing one. A confirmed record you can only dispute.
    """
    if action.strip().lower() == "confirm":
        found = short(find_record(session, record).id)
        raise _for_a_person("only a person confirms a record", f"confirm {found}")
    action = one_of(tuple(_ACTIONS), action, "record action")
    given = [name for name, v in {"note": note, "sources": sources, "by": by}.items() if v]
    if stray := [name for name in given if name != _ACTIONS[action]]:
        raise invalid(f"{action} takes no {stray[0]}, so nothing was written; leave it out")
    if not given and action in ("dispute", "supersede"):
        raise invalid(f"{action} needs {_ACTIONS[action]}")
    if action == "dispute":
        return record_done("Disputed", records.dispute(session, record, note=note))
    _ = session.project
    with session.write():
        target = find_record(session, record)
        if reason := needs_a_person(session, target):
            name = short(target.id)
            raise _for_a_person(
                f"{name} is not yours to {action}: {reason}",
                f"supersede --target {name} --by {short(find_record(session, by).id)}"
                if by
                else f"{action} {name}",
            )
        if by:
            return record_done("Kept", records.supersede_by(session, by, targets=[record]))
        if action == "retire":
            return record_done("Retired", records.retire(session, record, note=note))
        return record_done("Revalidated", records.revalidate(session, record, sources=sources))


def needs_a_person(session: Session, record: Record) -> str | None:
    """Why an agent may neither take the record out nor vouch for it anew, if it may not."""
    if not record.live:
        return None
    if record.status == "proposed":
        is_own = record.author == session.identity
        return None if is_own else "it is someone else's proposal, and waits for a person"
    # Its history, not its status: otherwise a dispute would be the first step of a removal.
    events = (logged.event for logged in session.state.history(record.id))
    statuses = (event.status for event in events if isinstance(event, RecordAdd | RecordStatus))
    if "confirmed" in statuses:
        return "a person confirmed it; you can dispute it, or propose a successor"
    return None


def _for_a_person(message: str, command: str | None = None) -> DevtwinError:
    return DevtwinError("NEEDS_A_PERSON", message, remedy=command and f"devtwin record {command}")
