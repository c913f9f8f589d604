"""The tools that write records."""

from collections.abc import Sequence
from typing import Annotated, Any

from devtwin.mcp.tool import ADDS, CHANGES, tool
from devtwin.model.errors import invalid
from devtwin.model.vocabulary import KINDS, one_of
from devtwin.render.records import record_done
from devtwin.verbs.records import recording
from devtwin.verbs.records.revalidation import revalidate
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
    if status.strip().lower() != "confirmed":  # The verb says why an agent cannot give that one.
        status = one_of(_STATUSES, status, "status that an agent can give")
    fields: dict[str, Any] = {"kind": kind, "body": body, "sources": sources, "branch": branch}
    if supersedes:
        added = recording.supersede(session, title, targets=supersedes, status=status, **fields)
    elif kind is None:
        raise invalid(f"a new record needs a kind; choose from {', '.join(KINDS)}")
    else:
        added = recording.add_record(session, title, status=status, **fields)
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
        return record_done("Confirmed", recording.confirm(session, record))
    action = one_of(tuple(_ACTIONS), action, "record action")
    given = [name for name, v in {"note": note, "sources": sources, "by": by}.items() if v]
    if stray := [name for name in given if name != _ACTIONS[action]]:
        raise invalid(f"{action} takes no {stray[0]}, so nothing was written; leave it out")
    if not given and action in ("dispute", "supersede"):
        raise invalid(f"{action} needs {_ACTIONS[action]}")
    if action == "dispute":
        return record_done("Disputed", recording.dispute(session, record, note=note))
    if by:
        return record_done("Kept", recording.supersede_by(session, by, targets=[record]))
    if action == "retire":
        return record_done("Retired", recording.retire(session, record, note=note))
    return record_done("Revalidated", revalidate(session, record, sources=sources))
