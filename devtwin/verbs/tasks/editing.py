"""Writes to tasks."""

from collections.abc import Sequence
from typing import Unpack

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import TaskClaim, TaskComment, TaskCreate, TaskEdit, TaskRelease
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard
from devtwin.model.text import one_line, unix_lines
from devtwin.model.times import ago
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.state import State
from devtwin.verbs.lookup import find_task
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import show_task
from devtwin.verbs.tasks.fields import Fields, stored_fields, task_fields, task_ids
from devtwin.verbs.writing import writes


def new_task(session: Session, title: str, **fields: Unpack[Fields]) -> str:
    given = {name: value for name, value in stored_fields(session, fields).items() if value}
    create = TaskCreate(
        id=ids.random_id(ids.TASK),
        num=session.state.highest_num + 1,
        title=one_line(title),
        project=given.pop("project", None) or session.project.id,
        **given,
    )
    if create.parent:
        _refuse_cycle(session.state, create.parent, create.blocked_by, through="the new task")
    session.draft.add(create)
    if create.status == TaskStatus.IN_PROGRESS and create.assignee in (None, session.identity):
        session.draft.add(TaskClaim(id=create.id))
    return create.id


add_task = writes(show_task)(new_task)


@writes(show_task)
def edit_task(
    session: Session,
    task: str | int,
    *,
    title: str | None = None,
    untag: Sequence[str] = (),
    unblock: Sequence[str | int] = (),
    expect_version: int | None = None,
    **fields: Unpack[Fields],
) -> str:
    """Tags and blockers are added to those it has. `none` clears the assignee or the parent."""
    card, state = find_task(session, task), session.state
    if expect_version not in (None, card.version):
        raise DevtwinError(
            Code.OUTDATED,
            f"{state.ref(card)} has changed since you read it, so nothing was written",
            remedy=Remedy("task show", task=state.typed_ref(card)),
        )
    given = stored_fields(session, fields)
    edit = TaskEdit(
        id=card.id,
        title=None if title is None else one_line(title),
        add_tags=given.pop("tags"),
        remove_tags=task_fields(untag).tags,
        add_blockers=given.pop("blocked_by"),
        remove_blockers=task_ids(session, unblock),
        **given,
    )
    if edit == TaskEdit(id=card.id):
        raise invalid("nothing to change was given", remedy=Remedy("task edit", help=True))
    ends_claim = edit.status not in (None, TaskStatus.IN_PROGRESS)
    reassigns = edit.assignee is not None and [edit.assignee] != list(card.claimants[:1])
    if card.claimants and session.identity not in card.claimants:
        if edit.status == TaskStatus.IN_PROGRESS:
            raise claimed_error(session, card, "take it over", "task claim", take=True)
        if edit.status in (TaskStatus.READY, TaskStatus.BACKLOG):
            raise _release_first(session, card)
    if card.claimants and reassigns and not ends_claim:
        raise _release_first(session, card)
    _settle_claims(session, card, ending=ends_claim, keep_own=not reassigns)
    session.draft.add(edit)
    # Against the board with the edit in it, since one edit may drop a link and add another.
    _refuse_cycle(session.state, card.id, edit.add_blockers)
    if edit.parent:
        _refuse_cycle(session.state, edit.parent, [card.id])
    unheld = edit.status == TaskStatus.IN_PROGRESS and not card.claimants
    if unheld and (edit.assignee or card.assignee) in (None, session.identity):
        session.draft.add(TaskClaim(id=card.id))
    return card.id


@writes(show_task)
def comment(session: Session, task: str | int, text: str) -> str:
    card = find_task(session, task)
    session.draft.add(new_comment(card.id, text))
    return card.id


@writes(show_task)
def close_task(session: Session, task: str | int, *, comment: str | None = None) -> str:
    card = find_task(session, task)
    if comment:
        session.draft.add(new_comment(card.id, comment))
    if card.status != TaskStatus.DONE:
        _settle_claims(session, card, ending=True, keep_own=True)
        session.draft.add(TaskEdit(id=card.id, status=TaskStatus.DONE))
    return card.id


@writes(show_task)
def reopen_task(session: Session, task: str | int) -> str:
    card = find_task(session, task)
    if card.status == TaskStatus.DONE:
        session.draft.add(TaskEdit(id=card.id, status=TaskStatus.READY))
    return card.id


def new_comment(task_id: str, text: str, *, answer: bool = False) -> TaskComment:
    comment_id = ids.random_id(ids.COMMENT)
    return TaskComment(id=task_id, comment=comment_id, text=unix_lines(text), answer=answer)


def logged_claimants(session: Session, card: TaskCard) -> tuple[str, ...]:
    """Everyone whose claim is in the log, also if it has lapsed."""
    return tuple((session.state.task(card.id) or card).claimants)


def _settle_claims(session: Session, card: TaskCard, *, ending: bool, keep_own: bool) -> None:
    """Before an edit: lapsed claims go, so that they neither hide it nor get the credit."""
    if ending and session.is_agent and card.claimants and session.identity not in card.claimants:
        raise _release_first(session, card)
    staying = {*card.claimants, *([session.identity] if keep_own else [])}
    if lapsed := tuple(name for name in logged_claimants(session, card) if name not in staying):
        session.draft.add(TaskRelease(id=card.id, claimants=lapsed))


def _release_first(session: Session, card: TaskCard) -> DevtwinError:
    return claimed_error(session, card, "release it first", "task release", force=True)


def claimed_error(
    session: Session, card: TaskCard, advice: str, operation: str, **flags: bool
) -> DevtwinError:
    assert card.holder_active_at
    state, holder = session.state, card.claimants[0]
    return DevtwinError(
        Code.CLAIMED,
        f"{state.ref(card)} is claimed by {holder} ({ago(card.holder_active_at, session.clock())})",
        remedy=Remedy(operation, task=state.typed_ref(card), **flags),
        advice=advice,
        holder=holder,
    )


def _refuse_cycle(state: State, waiter: str, awaited: Sequence[str], through: str = "") -> None:
    """A task waits for its blockers, and a parent for its children."""
    came_from: dict[str, str | None] = dict.fromkeys(awaited)
    pending = list(awaited)
    while pending and waiter not in came_from:
        if card := state.task(pending.pop()):
            for task_id in (*card.blocked_by, *state.children[card.id]):
                if task_id not in came_from:
                    came_from[task_id] = card.id
                    pending.append(task_id)
    if waiter in came_from:
        chain = [waiter]
        while step := came_from[chain[-1]]:
            chain.append(step)
        refs = [state.ref(card) for card in map(state.task, reversed(chain)) if card]
        ring = " waits for ".join(filter(None, [refs[-1], through, *refs]))
        raise DevtwinError(Code.CYCLE, f"that would make a cycle: {ring}; leave one link out")
