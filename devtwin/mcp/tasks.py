"""The tools that write tasks and questions, and the one that shares them."""

from typing import Any

from attrs import evolve

from devtwin.briefing.context import REMINDER
from devtwin.mcp.sizes import MOST_BYTES, size
from devtwin.mcp.tool import ADDS, CHANGES, SHARES, Adapter, Tool
from devtwin.model.errors import invalid
from devtwin.model.text import clip
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.render.sharing import synced_text
from devtwin.render.style import command
from devtwin.render.tasks import claimed_text, task_done
from devtwin.verbs.parameters import Ref
from devtwin.verbs.session import Session

_ADD = Adapter("task add")
_EDIT = Adapter("task edit")
_COMMENT = Adapter("task comment", renames={"text": "comment"})
_ANSWER = Adapter("answer", renames={"text": "answer"}, without=("confirm",))
# Setting the status does these two.
_CLOSE = Adapter("task close", {"status": TaskStatus.DONE})
_REOPEN = Adapter("task reopen", {"status": TaskStatus.READY})
_CLAIM = Adapter("task claim", renames={"take": "force"}, without=("next",))
_RELEASE = Adapter("task release", {"release": True})
_ASK = Adapter("ask")
_SYNC = Adapter("sync", without=("accept_url", "accept_board"))


@Tool(ADDS, _ADD, notes={"priority": Priority})
def add_task(session: Session, **arguments: Any) -> str:
    """File work for anyone to take. It is ready unless you give another status."""
    return task_done("Added", _ADD.run(session, arguments))


@Tool(
    CHANGES,
    _CLAIM,
    _RELEASE,
    notes={
        "force": "Even if another holds it. Ask the user first",
        "sync": "Let the remote decide",
    },
    files=True,
)
def claim_task(session: Session, *, release: bool = False, **arguments: Any) -> str:
    """Claim a task before working on it; with no task, the top ready one that has the tags.
    Returns it with the records that bear on it. release gives it back.
    """
    if release:
        return task_done("Released", _RELEASE.run(session, arguments))
    claimed = _CLAIM.run(session, arguments)
    text = f"{REMINDER}\n{claimed_text(claimed, session.clock())}"
    if size(text) <= MOST_BYTES:
        return text
    # The records come last, and are what the claimant is least likely to ask for.
    latest = tuple(evolve(each, text=clip(each.text, 500)) for each in claimed.comments[-3:])
    shortened = evolve(claimed, body=clip(claimed.body, 2000), comments=latest)
    rest = "Shortened. In full: " + command("task show", task=claimed.ref[1:])
    return f"{REMINDER}\n{claimed_text(shortened, session.clock())}\n\n{rest}"


@Tool(CHANGES, _COMMENT, _ANSWER, _EDIT, _CLOSE, _REOPEN, notes={"status": TaskStatus})
def update_task(session: Session, *, task: Ref, clear_body: bool = False, **edits: Any) -> str:
    """Comment, edit, close (status done) or answer a question, in one write. tags and blockedBy
    add; "none" clears parent or assignee.
    """
    comment, answer = (
        {name: edits.pop(name) for name in adapter.parameters if name in edits}
        for adapter in (_COMMENT, _ANSWER)
    )
    edits = {"body": ""} | edits if clear_body else edits
    if not (edits or comment or answer):
        raise invalid("nothing to change was given; pass a comment, an answer or a field")
    # The edit comes first, as it may be conditional on the task's version.
    steps = ((_EDIT, edits), (_COMMENT, comment), (_ANSWER, answer))
    with session.write():
        results = [
            adapter.run(session, {"task": task, **given}) for adapter, given in steps if given
        ]
    updated = results[-1]
    edited = "Closed" if "status" in edits and updated.status == TaskStatus.DONE else "Edited"
    return task_done("Answered" if answer else edited if edits else "Commented on", updated)


@Tool(ADDS, _ASK, notes={"blocks": "Tasks that must wait for it"})
def ask(session: Session, **arguments: Any) -> str:
    """Leave a question for the team. The answer comes in a later brief."""
    return task_done("Asked", _ASK.run(session, arguments))


@Tool(SHARES, _SYNC)
def sync(session: Session, **arguments: Any) -> str:
    """Fetch and push the board, but no code. git push does this too."""
    return synced_text(_SYNC.run(session, arguments))
