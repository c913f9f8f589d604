"""Claims. The board's lock makes one atomic in a clone, and a push makes it so among clones."""

from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve

from devtwin.briefing.tasks import next_for
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import TaskClaim, TaskEdit, TaskRelease
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import Kind, TaskStatus
from devtwin.verbs.briefs import records_for
from devtwin.verbs.lookup import find_task
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task
from devtwin.verbs.tasks.editing import claimed_error, logged_claimants
from devtwin.verbs.tasks.listing import ready_cards
from devtwin.verbs.writing import writes


def claim_task(
    session: Session,
    task: str | int | None = None,
    *,
    next: bool = False,
    tags: Sequence[str] = (),
    take: bool = False,
    sync: bool = False,
) -> TaskDetail:
    """Claim a task, or with none the top ready one that has the tags."""
    _check_choice(task, next, tags)
    if sync:
        task_id = _claim_by_push(session, task, tags, take)
    else:
        with session.write():
            task_id = _claim(session, task, tags, take, synced=False)
    bearing = records_for(session, tasks=[task_id])
    records = tuple(record for record in bearing if not record.origin or record.kind != Kind.BRIEF)
    return evolve(show_task(session, task_id), records=records)


def claim_step(
    session: Session,
    task: str | int | None = None,
    *,
    next: bool = False,
    tags: Sequence[str] = (),
    take: bool = False,
    sync: bool = False,
) -> str:
    """A claim as one line of a batch, where a forgotten task must not mean the next one."""
    if sync:
        raise invalid("a claim that the remote decides cannot be part of a batch")
    if task is None and not (next or tags):
        raise invalid('give a task, or "next": true')
    _check_choice(task, next, tags)
    return _claim(session, task, tags, take, synced=False)


def _check_choice(task: str | int | None, next: bool, tags: Sequence[str]) -> None:
    if task is not None and (next or tags):
        raise invalid("give a task, or let next and tags choose one, not both")


def _claim(
    session: Session, task: str | int | None, tags: Sequence[str], take: bool, *, synced: bool
) -> str:
    card = _next_ready(session, tags) if task is None else find_task(session, task)
    if card.status == TaskStatus.DONE:
        remedy = Remedy("task reopen", task=session.state.typed_ref(card))
        raise DevtwinError(Code.CLOSED, f"{session.state.ref(card)} is done", remedy=remedy)
    holds = list(card.claimants[:1]) == [session.identity]
    if card.claimants and not holds and not take:
        raise claimed_error(session, card, "take it over", "task claim", take=True)
    others = [name for name in logged_claimants(session, card) if name != session.identity]
    takes = () if holds and not take else tuple(others)
    session.draft.add(TaskClaim(id=card.id, takes=takes, synced=synced))
    return card.id


def _next_ready(session: Session, tags: Sequence[str]) -> TaskCard:
    cards, why_none = ready_cards(session, tags)
    if card := next_for(session.identity, cards):
        return card
    raise DevtwinError(
        Code.NOTHING_READY,
        why_none or "every ready task is assigned to someone else",
        remedy=Remedy("task list"),
    )


def _claim_by_push(
    session: Session, task: str | int | None, tags: Sequence[str], take: bool
) -> str:
    from devtwin.sync.transport import OvertakenError
    from devtwin.verbs.sharing import complete, connect

    _ = session.project
    exchange = connect(session)
    try:
        for attempt in exchange.attempts():
            complete(session, exchange, exchange.pull() if attempt else exchange.start())
            with suppress(OvertakenError):
                with session.write(via="claim --sync", gate=exchange.push):
                    task_id = _claim(session, task, tags, take, synced=True)
                break
    except DevtwinError as error:
        if error.code in (Code.SYNC_FAILED, Code.REF_REFUSED):
            error.at("not claimed")
        raise
    return task_id


@writes(show_task)
def release_task(
    session: Session, task: str | int, *, force: bool = False, rivals: bool = False
) -> str:
    """Let go of your claim; with `force` of anyone's; with `rivals` of all but the holder's."""
    card = find_task(session, task)
    everyone = logged_claimants(session, card)
    if rivals:
        released = tuple(name for name in everyone if name not in card.claimants[:1])
    elif force or not card.claimants:
        released = everyone
    elif session.identity in everyone:
        released = (session.identity,)
    else:
        raise claimed_error(session, card, "release it anyway", "task release", force=True)
    if released:
        session.draft.add(TaskRelease(id=card.id, claimants=released))
    elif card.status == TaskStatus.IN_PROGRESS and not rivals:
        session.draft.add(TaskEdit(id=card.id, status=TaskStatus.READY, assignee=""))
    return card.id
