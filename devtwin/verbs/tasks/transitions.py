"""The rules of a task's status and claim. Every verb that changes either asks `transition`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from devtwin.briefing.tasks import Tasks
from devtwin.model.actor import in_any_worktree, means
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import TaskBranch, TaskClaim, TaskEdit, TaskMerge, TaskRelease
from devtwin.model.events.tasks import fold_task
from devtwin.model.project import Project
from devtwin.model.remedy import Remedy
from devtwin.model.task import FINISHED, Hold, TaskCard, without_lapsed
from devtwin.model.times import ago
from devtwin.model.vocabulary import TaskStatus
from devtwin.store import worktrees
from devtwin.verbs import cursors
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.whereabouts import branch_to_note, with_its_work

_MOST_NAMED = 10


class Take(NamedTuple):
    """Hold it oneself, here."""

    force: bool = False
    synced: bool = False


class Release(NamedTuple):
    force: bool = False


class Settle(NamedTuple):
    """End all claims but one: the named claimant's, or else that of the one who has the task."""

    keep: str | None = None


class Move(NamedTuple):
    """Set the status, the assignee or both. An empty assignee clears it."""

    status: TaskStatus | None = None
    assignee: str | None = None
    #: Ids of the tasks that the same write closes.
    along_with: Collection[str] = ()


class Merge(NamedTuple):
    """Its work has reached the main line, so it is done, whoever notices that."""

    commit: str
    keeps_status: bool = False


class Follow(NamedTuple):
    """Note on one's own claim where the work is now."""


class Lapse(NamedTuple):
    """Tell other clones of a claim that has ended, as only this one can know."""


Wish = Take | Release | Settle | Move | Merge | Follow | Lapse


def transition(session: Session, task_id: str, wish: Wish) -> None:
    """Add the events that grant the wish, or refuse it."""
    logged = session.state.task(task_id)
    assert logged
    if isinstance(wish, Merge):
        keeps = wish.keeps_status or logged.status == TaskStatus.DONE
        session.draft.add(TaskMerge(id=task_id, commit=wish.commit, keeps_status=keeps))
        return
    # Not the session's project: a sync has none.
    tasks = session.tasks(Project.unbound(logged.project))
    card = without_lapsed(logged, tasks.stands)
    # Lapsed claims go first, so that they neither hide what follows nor get the credit. One's own
    # still counts for finishing, as long as nobody else has taken the task.
    lapsed = [claim for claim in logged.claims if claim not in card.claims]
    finishes = isinstance(wish, Move) and wish.status in FINISHED and wish.assignee is None
    if finishes and not card.claims and (own := _own(session, lapsed)):
        card = logged._replace(claims=own)
    _end(session, card, [claim for claim in lapsed if claim not in card.claims])
    match wish:
        case Take() if card.status == TaskStatus.DONE:
            remedy = Remedy("task reopen", task=tasks.state.typed_ref(card))
            raise DevtwinError(Code.CLOSED, f"{tasks.state.ref(card)} is done", remedy=remedy)
        case Take():
            _take(session, card, wish)
        case Release(force):
            _release(session, card, force)
        case Settle(keep):
            _settle(session, card, keep)
        case Follow():
            _follow(session, card)
        case Move(TaskStatus.IN_PROGRESS, assignee):
            _start(session, tasks, card, assignee)
        case Move():
            _move(session, tasks, card, wish)


def _follow(session: Session, card: TaskCard) -> None:
    if (hold := card.hold) and hold.is_of(session.actor):
        # Activity counts by name, and an agent's changes when its worktree is moved.
        if hold.name != session.identity:
            _take(session, card, Take())
        elif (branch := branch_to_note(session, hold)) and branch != hold.branch:
            session.draft.add(TaskBranch(id=card.id, branch=branch))


def _take(session: Session, card: TaskCard, wish: Take) -> None:
    actor, hold = session.actor, card.hold
    renews = hold is not None and hold.is_of(actor)
    if hold and not renews and not wish.force:
        raise claimed_error(session, card, hold)
    # A renewal leaves rivals for someone to settle, and keeps its rank among them.
    displaced = [hold] if hold and renews and not wish.force else card.claims
    own = actor.name, actor.worktree
    takes = (claim.name for claim in displaced if (claim.name, claim.worktree) != own)
    branch_here = session.worktree.branch if session.worktree else None
    claim = TaskClaim(
        id=card.id,
        takes=tuple(dict.fromkeys(takes)),
        synced=wish.synced or bool(hold and renews and hold.synced),
        was=card.status,
        worktree=actor.worktree,
        session=actor.session or (hold.session if hold and renews else None),
        branch=(branch_to_note(session, hold) if renews else None) or branch_here,
    )
    session.draft.add(claim)
    cursors.start(session)
    if session.repository and actor.worktree:
        worktrees.note(session.repository, actor.worktree)


def _start(session: Session, tasks: Tasks, card: TaskCard, assignee: str | None) -> None:
    """In progress means that someone holds it: the assignee, who sent it to review, or oneself."""
    if hold := card.hold:
        if not tasks.holds(card):
            raise claimed_error(session, card, hold)
        if assignee and not means(assignee, hold.name):
            raise _release_first(session, card, hold)
        return _assign(session, card, assignee)
    _assign(session, card, assignee)
    author = _author_of_review(session, tasks, card) if assignee is None else None
    name = author.name if author else card.meant_for if assignee is None else assignee
    if not name or session.actor.answers_to(name):
        return _take(session, card, Take())
    return _give(session, card, author or Hold(name, ""))


def _give(session: Session, card: TaskCard, to: Hold) -> None:
    """With no session, so that whichever next works there can carry on."""
    claim = TaskClaim(
        id=card.id,
        takes=tuple(card.claimants),
        was=card.status,
        holder=to.name,
        worktree=to.worktree,
        branch=to.branch,
    )
    session.draft.add(claim)


def _move(session: Session, tasks: Tasks, card: TaskCard, wish: Move) -> None:
    status, assignee, hold = wish.status, wish.assignee, card.hold
    if hold and status is None and not means(assignee or "", hold.name):
        raise _release_first(session, card, hold)
    # A person may declare anyone's work finished, but takes it from nobody in passing.
    overrules = status in FINISHED and not session.is_agent
    if hold and status and not (tasks.holds(card) or overrules):
        raise _release_first(session, card, hold)
    if status == TaskStatus.DONE != card.status and session.is_agent:
        _refuse_if_unfinished(tasks, card, wish.along_with)
    if status is None and card.status == TaskStatus.IN_PROGRESS and assignee == "":
        status = TaskStatus.READY
    if status == TaskStatus.READY and assignee is None:
        author = _author_of_review(session, tasks, card)
        assignee = author and author.name
    if status == card.status:
        return _assign(session, card, assignee)
    edit = TaskEdit(
        id=card.id,
        status=status,
        assignee=assignee,
        was=status and card.status,
        ends=tuple(card.claimants) if status else (),
    )
    finishes = status in FINISHED and card.status not in FINISHED
    return session.draft.add(with_its_work(session, card, edit) if finishes else edit)


def _assign(session: Session, card: TaskCard, assignee: str | None) -> None:
    if assignee is not None:
        session.draft.add(TaskEdit(id=card.id, assignee=assignee))


def _author_of_review(session: Session, tasks: Tasks, card: TaskCard) -> Hold | None:
    """Whom work that is sent back returns to. If their worktree is gone, that is in any other."""
    if card.status != TaskStatus.REVIEW:
        return None
    folded = fold_task(session.state.history(card.id))
    hold = folded.finished_under if folded else None
    if hold and tasks.is_orphaned(hold):
        return hold._replace(name=in_any_worktree(hold.name), worktree=None)
    return hold


def _refuse_if_unfinished(tasks: Tasks, card: TaskCard, along_with: Collection[str]) -> None:
    if still_open := tasks.refs(each for each in tasks.left_open(card) if each not in along_with):
        named = ", ".join(still_open[:_MOST_NAMED]) + (" and more" * bool(still_open[_MOST_NAMED:]))
        raise DevtwinError(
            Code.BLOCKED,
            f"{tasks.state.ref(card)} still waits for {named}, so it was not closed",
            remedy=Remedy("task edit", task=tasks.state.typed_ref(card), status=TaskStatus.REVIEW),
            advice="finish that first, or leave it to a person",
            open=list(still_open),
        )


def _release(session: Session, card: TaskCard, force: bool) -> None:
    actor = session.actor
    own = [claim for claim in card.claims if claim.is_of(actor)] or _own(session, card.claims)
    if card.claims and not (own or force):
        raise claimed_error(session, card, card.claims[0], "release it anyway")
    _end(session, card, ended := card.claims if force else own)
    if card.status in FINISHED or len(ended) < len(card.claims):
        return
    # Left assigned to the one who will not do it, it would be free for nobody else.
    meant_for = card.meant_for or ""
    if not card.claims:
        if meant_for and session.is_agent and not (force or actor.answers_to(meant_for)):
            message = f"{session.state.ref(card)} is assigned to {meant_for}"
            remedy = Remedy("task release", task=session.state.typed_ref(card), force=True)
            raise DevtwinError(Code.CLAIMED, message, remedy=remedy, holder=meant_for)
        if card.status == TaskStatus.IN_PROGRESS:
            session.draft.add(TaskEdit(id=card.id, status=TaskStatus.READY, was=card.status))
    if meant_for and (not card.claims or any(means(meant_for, each.name) for each in ended)):
        _assign(session, card, "")


def _settle(session: Session, card: TaskCard, keep: str | None) -> None:
    if keep is None or (card.assignee and means(keep, card.assignee)):
        return _end(session, card, card.rivals)
    kept = [claim for claim in card.rivals if means(keep, claim.name)]
    if len(kept) != 1:
        names = ", ".join(card.claimants[:_MOST_NAMED]) or "nobody"
        raise invalid(f"{keep[:60]!r} is not one claimant; the task is claimed by {names}")
    if card.hold:
        return _end(session, card, [claim for claim in card.claims if claim not in kept])
    return _give(session, card, kept[0])


def _own(session: Session, claims: Sequence[Hold]) -> list[Hold]:
    return [claim for claim in claims if claim.can_be_ended_by(session.actor)]


def _end(session: Session, card: TaskCard, claims: Sequence[Hold]) -> None:
    releases = (TaskRelease(id=card.id, claimants=(c.name,), worktree=c.worktree) for c in claims)
    session.draft.add(*releases)


def _release_first(session: Session, card: TaskCard, hold: Hold) -> DevtwinError:
    advice = None if hold.is_at(session.actor) and not _own(session, [hold]) else "release it first"
    return claimed_error(session, card, hold, advice)


def claimed_error(
    session: Session, card: TaskCard, hold: Hold, release: str | None = None
) -> DevtwinError:
    """The remedy is to take it over, unless `release` words the advice to end the claim."""
    state, actor, who, advice = session.state, session.actor, hold.name, "take it over"
    if hold.is_at(actor) and not hold.is_of(actor):
        who = f"another session of {hold.name} in this worktree"
        advice = "if that one has ended, carry on"
    elif hold.name == actor.name and not hold.is_at(actor):
        who = f"{hold.name} in another worktree" + (f", on {hold.branch}" if hold.branch else "")
    elif hold.synced and not card.claims:
        advice = "that claim has lapsed, unless a clock is wrong; take it over"
    task = state.typed_ref(card)
    return DevtwinError(
        Code.CLAIMED,
        f"{state.ref(card)} is claimed by {who} ({ago(hold.active_at, session.clock())})",
        remedy=Remedy("task release", task=task, force=True)
        if release
        else Remedy("task claim", task=task, take=True),
        advice=release or advice,
        holder=hold.name,
    )
