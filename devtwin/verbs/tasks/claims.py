"""Claims. The board's lock makes one atomic in a clone, and a push makes it so among clones."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from attrs import evolve

from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.vocabulary import Kind
from devtwin.verbs.bearing import records_for
from devtwin.verbs.lookup import find_task
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import transitions
from devtwin.verbs.tasks.detail import TaskDetail, show_task
from devtwin.verbs.tasks.next_task import next_task
from devtwin.verbs.writing import writes

if TYPE_CHECKING:
    from devtwin.verbs.tasks.skew import LapseDoubts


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
    _check_choice(task, next or tags)
    if sync:
        task_id = _claim_by_push(session, task, tags, take)
    else:
        with session.write():
            task_id = _claim(session, task, tags, take)
    bearing = records_for(session, tasks=[task_id])
    records = tuple(record for record in bearing if not record.origin or record.kind != Kind.BRIEF)
    return evolve(show_task(session, task_id), records=records)


def claim_step(
    session: Session, task: str | int | None = None, *, next: bool = False, **how: Any
) -> str:
    """A claim as one line of a batch, where a forgotten task must not mean the next one."""
    if how.pop("sync", False):
        raise invalid("a claim that the remote decides cannot be part of a batch")
    if not (chooses := next or how.get("tags")) and task is None:
        raise invalid('give a task, or "next": true')
    _check_choice(task, chooses)
    return _claim(session, task, **how)


def _check_choice(task: str | int | None, chooses_next: object) -> None:
    if task is not None and chooses_next:
        raise invalid("give a task, or let next and tags choose one, not both")


def _claim(
    session: Session,
    task: str | int | None,
    tags: Sequence[str] = (),
    take: bool = False,
    doubts: "LapseDoubts | None" = None,
) -> str:
    """Only a claim that the remote decides has `doubts`."""
    passed_over = doubts.claim_on if doubts else lambda card: None
    card = next_task(session, tags, passed_over) if task is None else find_task(session, task)
    if not take and (hold := passed_over(card)):
        raise transitions.claimed_error(session, card, hold)
    transitions.take(session, card.id, force=take, synced=doubts is not None)
    return card.id


def _claim_by_push(
    session: Session, task: str | int | None, tags: Sequence[str], take: bool
) -> str:
    from devtwin.sync.transport import OvertakenError
    from devtwin.verbs.sharing import complete, connect
    from devtwin.verbs.tasks.skew import LapseDoubts

    _ = session.project  # A repository with no board is refused before the network is used.
    exchange, doubts = connect(session), LapseDoubts(session)
    try:
        for attempt in exchange.attempts():
            complete(session, exchange, exchange.pull() if attempt else exchange.start())
            with suppress(OvertakenError):
                with session.write(via="claim --sync", gate=exchange.push):
                    task_id = _claim(session, task, tags, take, doubts)
                break
    except DevtwinError as error:
        if error.code in (Code.SYNC_FAILED, Code.REF_REFUSED):
            error.at("not claimed")
        raise
    return task_id


@writes(show_task)
def release_task(
    session: Session,
    task: str | int,
    *,
    force: bool = False,
    rivals: bool = False,
    keep: str | None = None,
) -> str:
    """Let go of your claim, or with `force` of anyone's.

    `rivals` ends all claims but the holder's, and `keep` all but the one that it names.
    """
    card = find_task(session, task)
    if rivals or keep:
        transitions.settle(session, card.id, session.actor.spelled_out(keep) if keep else None)
    else:
        transitions.release(session, card.id, force)
    return card.id
