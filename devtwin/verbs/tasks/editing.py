"""Writes to tasks."""

from collections.abc import Collection, Sequence
from typing import Unpack

from devtwin.briefing.dependencies import Step, cycle_through
from devtwin.model import ids, limits
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import TaskComment, TaskCreate, TaskEdit
from devtwin.model.remedy import Remedy
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.state import State
from devtwin.store.waiting import MOST_LEVELS, ancestors
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import Page
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task, show_tasks
from devtwin.verbs.tasks.fields import Fields, stored_fields, task_fields, task_ids
from devtwin.verbs.tasks.transitions import follow, move
from devtwin.verbs.writing import writes


def new_task(session: Session, title: str, **fields: Unpack[Fields]) -> str:
    given = {name: value for name, value in stored_fields(session, fields).items() if value}
    # These are set by a move, since they have rules to obey.
    has_rules = given.get("status") == TaskStatus.IN_PROGRESS or "blocked_by" in given
    status = given.pop("status", None) if has_rules else None
    create = TaskCreate(
        id=ids.random_id(ids.TASK),
        num=session.state.highest_num + 1,
        title=one_line(title),
        project=given.pop("project", None) or session.project.id,
        **given,
    )
    session.draft.add(create)
    if create.parent:
        _check_depth(session.state, create.id)
        _refuse_cycles(session.state, create.id, create.blocked_by, None, called="the new task")
    if status:
        move(session, create.id, status)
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
    """Tags and blockers are added to those it has. `none` clears a field."""
    card, state = find_task(session, task), session.state
    if expect_version not in (None, card.version):
        raise DevtwinError(
            Code.OUTDATED,
            f"{state.ref(card)} has changed since you read it, so nothing was written",
            remedy=Remedy("task show", task=state.typed_ref(card)),
        )
    given = stored_fields(session, fields)
    status, assignee = given.pop("status", None), given.pop("assignee", None)
    is_moved = status or assignee is not None
    edit = TaskEdit(
        id=card.id,
        title=None if title is None else one_line(title),
        add_tags=given.pop("tags"),
        remove_tags=task_fields(untag).tags,
        add_blockers=given.pop("blocked_by"),
        remove_blockers=task_ids(session, unblock),
        **given,
    )
    if edit != TaskEdit(id=card.id):
        session.draft.add(edit)
    elif not is_moved:
        raise invalid("nothing to change was given", remedy=Remedy("task edit", help=True))
    # Against the board with the edit in it, since one edit may drop a link and add another.
    _refuse_cycles(session.state, card.id, edit.add_blockers, edit.parent)
    if edit.parent:
        _check_depth(session.state, card.id)
    if is_moved:
        move(session, card.id, status, assignee)
    return card.id


@writes(show_task)
def comment(session: Session, task: str | int, text: str) -> str:
    card = find_task(session, task)
    if card.hold and card.hold.is_of(session.actor):
        follow(session, card.id)
    session.draft.add(new_comment(card.id, text))
    return card.id


@writes(show_task)
def close_task(session: Session, task: str | int, *, comment: str | None = None) -> str:
    return _close(session, find_task(session, task).id, comment, ())


def close_tasks(
    session: Session, tasks: Sequence[str | int], *, comment: str | None = None
) -> Page[TaskDetail]:
    """All of them or none. They may wait for each other."""
    with session.write():
        closing = dict.fromkeys(task_ids(session, tasks))
        for task_id in closing:
            _close(session, task_id, comment, closing)
    return Page(show_tasks(session, closing), len(closing))


def _close(session: Session, task_id: str, comment: str | None, along_with: Collection[str]) -> str:
    if comment:
        session.draft.add(new_comment(task_id, comment))
    move(session, task_id, TaskStatus.DONE, along_with=along_with)
    return task_id


@writes(show_task)
def reopen_task(session: Session, task: str | int) -> str:
    card = find_task(session, task)
    if card.status == TaskStatus.DONE:
        move(session, card.id, TaskStatus.READY)
    return card.id


def new_comment(task_id: str, text: str, *, corrects: tuple[str, ...] | None = None) -> TaskComment:
    """With `corrects`, even if that is empty, it is an answer."""
    return TaskComment(
        id=task_id,
        comment=ids.random_id(ids.COMMENT),
        text=unix_lines(text),
        answer=corrects is not None,
        corrects=corrects,
    )


def _check_depth(state: State, task_id: str) -> None:
    card = state.task(task_id)
    if card and len(list(ancestors(state, card))) >= MOST_LEVELS:
        raise limits.too_large(f"tasks nest {MOST_LEVELS} deep at most; choose a higher parent")


def _refuse_cycles(
    state: State, task_id: str, blockers: Sequence[str], parent: str | None, called: str = ""
) -> None:
    start, finish = Step(task_id, True), Step(task_id, False)
    links = [(start, Step(blocker, False)) for blocker in blockers]
    links += [(Step(parent, False), finish), (start, Step(parent, True))] if parent else []
    for waiter, awaited in links:
        if cycle := cycle_through(state, waiter, awaited):
            cycle = [cycle[-1], *cycle[:-1]] if called else cycle
            cards = filter(None, map(state.task, [*cycle, cycle[0]]))
            names = [called if called and c.id == task_id else state.ref(c) for c in cards]
            if names[10:]:
                names[8:-1] = [f"a chain of {len(names) - 9:,} more, which"]
            ring = " waits for ".join(names)
            raise DevtwinError(Code.CYCLE, f"that would make a cycle: {ring}; leave one link out")
