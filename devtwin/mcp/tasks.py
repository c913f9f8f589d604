"""The tools that write tasks and questions, and the one that shares them."""

from collections.abc import Sequence
from typing import Annotated, Any

from attrs import evolve

from devtwin.mcp.sizes import EVIDENCE, MOST_BYTES, size
from devtwin.mcp.tool import ADDS, CHANGES, SHARES, Ref, tool
from devtwin.model.errors import invalid
from devtwin.model.text import clip
from devtwin.model.vocabulary import PRIORITIES, TASK_STATUSES
from devtwin.render.tasks import claimed_text, task_done
from devtwin.render.upkeep import synced_text
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import claims, editing, questions
from devtwin.verbs.tasks.detail import show_task
from devtwin.verbs.upkeep import sharing


@tool(ADDS)
def add_task(
    session: Session,
    *,
    title: str,
    body: str = "",
    priority: Annotated[str | None, PRIORITIES] = None,
    status: str | None = None,
    tags: Sequence[str] = (),
    blocked_by: Sequence[Ref] = (),
    parent: Ref | None = None,
) -> str:
    """File work for anyone to take. It is ready unless you give another status."""
    added = editing.add_task(
        session,
        title,
        body=body,
        priority=priority,
        status=status,
        tags=tags,
        blocked_by=blocked_by,
        parent=parent,
    )
    return task_done("Added", added)


@tool(CHANGES)
def update_task(
    session: Session,
    *,
    task: Ref,
    comment: str | None = None,
    answer: str | None = None,
    status: Annotated[str | None, TASK_STATUSES] = None,
    title: str | None = None,
    body: str | None = None,
    priority: str | None = None,
    assignee: str | None = None,
    tags: Sequence[str] = (),
    untag: Sequence[str] = (),
    blocked_by: Sequence[Ref] = (),
    unblock: Sequence[Ref] = (),
    parent: Ref | None = None,
) -> str:
    """Comment, edit, close (status done) or answer a question, in one write. tags and blockedBy
    add; "none" clears parent or assignee.
    """
    fields: dict[str, Any] = {"status": status, "title": title, "body": body, "priority": priority}
    fields |= {"assignee": assignee, "tags": tags, "untag": untag, "parent": parent}
    fields |= {"blocked_by": blocked_by, "unblock": unblock}
    edits = {name: value for name, value in fields.items() if value not in (None, ())}
    if not (edits or comment or answer):
        raise invalid("nothing to change was given; pass a comment, an answer or a field")
    with session.write():
        if comment:
            editing.comment(session, task, comment)
        if edits:
            editing.edit_task(session, task, **edits)
        if answer:
            questions.answer_step(session, task, answer)
    updated = show_task(session, task)
    edited = "Closed" if status and updated.status == "done" else "Edited"
    return task_done("Answered" if answer else edited if edits else "Commented on", updated)


@tool(CHANGES, files=True)
def claim_task(
    session: Session,
    *,
    task: Ref | None = None,
    tags: Sequence[str] = (),
    release: bool = False,
    force: Annotated[bool, "Even if another holds it. Ask the user first"] = False,
) -> str:
    """Claim a task before working on it; with no task, the top ready one that has the tags.
    Returns it with the records that bear on it. release gives it back.
    """
    if release:
        if task is None or tags:
            raise invalid("to release, give the task and no tags")
        return task_done("Released", claims.release_task(session, task, force=force))
    claimed = claims.claim_task(session, task, tags=tags, take=force)
    text = f"{EVIDENCE}\n{claimed_text(claimed, session.clock())}"
    if size(text) <= MOST_BYTES:
        return text
    # The records come last, and are what the claimant is least likely to ask for.
    latest = tuple(evolve(each, text=clip(each.text, 500)) for each in claimed.comments[-3:])
    shortened = evolve(claimed, body=clip(claimed.body, 2000), comments=latest)
    rest = f"Shortened. In full: devtwin task show {claimed.ref[1:]}"
    return f"{EVIDENCE}\n{claimed_text(shortened, session.clock())}\n\n{rest}"


@tool(ADDS)
def ask(
    session: Session,
    *,
    text: str,
    body: str = "",
    blocks: Annotated[Sequence[Ref], "Tasks that must wait for it"] = (),
) -> str:
    """Leave a question for the team. The answer comes in a later brief."""
    return task_done("Asked", questions.ask(session, text, body=body, blocks=blocks))


@tool(SHARES)
def sync(session: Session) -> str:
    """Fetch and push the board, but no code. git push does this too."""
    return synced_text(sharing.sync(session))
