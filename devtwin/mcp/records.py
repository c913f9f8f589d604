"""The tools that write records."""

from typing import Any

from devtwin.mcp.tool import ADDS, CHANGES, Adapter, Notes, Tool
from devtwin.model.errors import invalid
from devtwin.model.vocabulary import Judgement, Kind, RecordStatus, one_of
from devtwin.render.records import record_done
from devtwin.verbs.records import judging
from devtwin.verbs.session import Session

_STATUSES = (RecordStatus.OBSERVED, RecordStatus.PROPOSED)
_ADD = Adapter("record add")
_REPLACE = Adapter("record supersede", renames={"targets": "supersedes"}, without=("by",))
#: Each action, and what to say when it is done.
_DONE = {
    "revalidate": "Revalidated",
    "dispute": "Disputed",
    "retire": "Retired",
    "restore": "Restored",
    "promote": "Promoted",
    "share": "Shared",
    "draft": "Drafted a verdict on",
    "supersede": "Kept",
}
_ACTIONS = {each: Adapter(f"record {each}", {"action": each}) for each in _DONE}
_ACTIONS["supersede"] = Adapter(
    "record supersede",
    {"action": "supersede"},
    {"targets": "record", "expect_hashes": "expect_hash"},
    without=("title", *_ADD.parameters.keys() - {"private"}),
)
_ADD_NOTES: Notes = {
    "title": "The claim, in one line",
    "kind": Kind,
    "sources": "path#Symbol, path:10-40, path, commit:, task:, url:",
    "supersedes": "With no sources it cites their code",
    "status": _STATUSES,
    "private": "Stays in this clone",
    "when": "Error text that recalls it",
    "branch": "Rarely: records follow code by themselves",
}


@Tool(ADDS, _ADD, _REPLACE, notes=_ADD_NOTES, files=True)
def add_record(session: Session, *, title: str, **arguments: Any) -> str:
    """Record what the next session should know. Cite the narrowest code: the record is flagged
    when that changes. observed (default) is what you checked; proposed waits for a person. No
    secrets.
    """
    # The verb says why an agent cannot give the status confirmed.
    if (status := arguments.get("status")) and status.strip().lower() != RecordStatus.CONFIRMED:
        one_of(_STATUSES, status, "status that an agent can give")
    if not arguments.keys() & {"kind", "supersedes"}:
        raise invalid(f"a new record needs a kind; choose from {', '.join(Kind)}")
    if "supersedes" in arguments and arguments.pop("private", False):
        raise invalid("a successor is private exactly if what it supersedes is; leave private out")
    adapter = _REPLACE if "supersedes" in arguments else _ADD
    return record_done("Recorded", adapter.run(session, {"title": title, **arguments}))


@Tool(
    CHANGES,
    *_ACTIONS.values(),
    notes={"action": tuple(_ACTIONS), "verdict": Judgement, "sources": "Where cited code is now"},
    files=True,
)
def update_record(session: Session, *, record: str, action: str, **arguments: Any) -> str:
    """revalidate a stale record you checked still holds, dispute or retire one (say why in note),
    supersede it by an existing one, restore a past one, promote one out of its branch, or share a
    private one. A confirmed record you can only dispute, or draft a verdict on for a person.
    """
    if action.strip().lower() == "confirm":
        return record_done("Confirmed", judging.confirm(session, record))
    action = one_of(_ACTIONS, action, "record action")
    needed = {"dispute": "note", "supersede": "by"}.get(action)
    if needed and needed not in arguments:
        raise invalid(f"{action} needs {needed}")
    return record_done(
        _DONE[action], _ACTIONS[action].run(session, {"record": record, **arguments})
    )
