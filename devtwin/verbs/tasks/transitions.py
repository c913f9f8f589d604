"""The rules of a task's status and claim. No other module writes a change to either."""

from collections.abc import Collection, Sequence

from attrs import evolve

from devtwin.briefing.tasks import Tasks, is_question
from devtwin.model.actor import in_any_worktree, means
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import TaskBranch, TaskClaim, TaskEdit, TaskMerge, TaskRelease
from devtwin.model.events.tasks import fold_task
from devtwin.model.project import Project
from devtwin.model.remedy import Remedy
from devtwin.model.task import FINISHED, Hold, TaskCard, TaskWork, without_lapsed
from devtwin.model.times import ago, seconds
from devtwin.model.vocabulary import TaskStatus
from devtwin.store import worktrees
from devtwin.verbs import cursors
from devtwin.verbs.session import Session

_MOST_NAMED = 10


def end_lapsed(session: Session, task_id: str, *, finishes: bool = False) -> tuple[Tasks, TaskCard]:
    """Every change starts here, so that lapsed claims neither hide it nor get the credit.

    One's own still counts for finishing, as long as nobody else has taken the task.
    """
    logged = session.state.task(task_id)
    assert logged
    # Not the session's project: a sync has none.
    tasks = session.tasks(Project.unbound(logged.project))
    card = without_lapsed(logged, tasks.stands)
    if finishes and not card.claims and (own := _own(session, logged.claims)):
        card = logged._replace(claims=own)
    _end(session, card, [claim for claim in logged.claims if claim not in card.claims])
    return tasks, card


def take(session: Session, task_id: str, *, force: bool = False, synced: bool = False) -> None:
    """Hold it oneself, here."""
    state, (_, card) = session.state, end_lapsed(session, task_id)
    if card.status == TaskStatus.DONE:
        remedy = Remedy("task reopen", task=state.typed_ref(card))
        raise DevtwinError(Code.CLOSED, f"{state.ref(card)} is done", remedy=remedy)
    _take(session, card, force, synced)


def merge(session: Session, task_id: str, *, commit: str, keeps_status: bool = False) -> None:
    """Its work has reached the main line, so it is done, whoever notices that."""
    keeps = keeps_status or not session.state.is_open(task_id)
    session.draft.add(TaskMerge(id=task_id, commit=commit, keeps_status=keeps))


def follow(session: Session, task_id: str) -> None:
    """Note on one's own claim where the work is now."""
    _, card = end_lapsed(session, task_id)
    if (hold := card.hold) and hold.is_of(session.actor):
        # Activity counts by name, and an agent's changes when its worktree is moved.
        if hold.name != session.identity:
            _take(session, card)
        elif (branch := branch_to_note(session, hold)) and branch != hold.branch:
            session.draft.add(TaskBranch(id=card.id, branch=branch))


def _take(session: Session, card: TaskCard, force: bool = False, synced: bool = False) -> None:
    actor, hold = session.actor, card.hold
    renewed = hold if hold and hold.is_of(actor) else None
    if hold and not (renewed or force):
        raise claimed_error(session, card, hold)
    # A renewal leaves rivals for someone to settle, and keeps its rank among them.
    displaced = [renewed] if renewed and not force else card.claims
    takes = (c.name for c in displaced if (c.name, c.worktree) != (actor.name, actor.worktree))
    branch_here = session.worktree.branch if session.worktree else None
    claim = TaskClaim(
        id=card.id,
        takes=tuple(dict.fromkeys(takes)),
        synced=synced or bool(renewed and renewed.synced),
        was=card.status,
        worktree=actor.worktree,
        session=actor.session or (renewed.session if renewed else None),
        branch=(branch_to_note(session, renewed) if renewed else None) or branch_here,
    )
    session.draft.add(claim)
    cursors.start(session)
    if session.repository and actor.worktree:
        worktrees.note(session.repository, actor.worktree)


def _start(session: Session, tasks: Tasks, card: TaskCard, assignee: str | None) -> None:
    """In progress means that someone holds it: the assignee, who sent it to review, or oneself."""
    if (hold := card.hold) and not tasks.holds(card):
        raise claimed_error(session, card, hold)
    if hold and assignee and not means(assignee, hold.name):
        raise _release_first(session, card, hold)
    _assign(session, card, assignee)
    if hold is None:
        author = _author_of_review(session, tasks, card) if assignee is None else None
        name = author.name if author else card.meant_for if assignee is None else assignee
        if name and not session.actor.answers_to(name):
            _give(session, card, author or Hold(name, ""))
        else:
            _take(session, card)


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


def move(
    session: Session,
    task_id: str,
    status: TaskStatus | None,
    assignee: str | None = None,
    along_with: Collection[str] = (),
) -> None:
    """Set the status, the assignee or both. `along_with` are closed by the same write."""
    tasks, card = end_lapsed(session, task_id, finishes=status in FINISHED and assignee is None)
    if status == TaskStatus.IN_PROGRESS:
        return _start(session, tasks, card, assignee)
    hold = card.hold
    if hold and status is None and not means(assignee or "", hold.name):
        raise _release_first(session, card, hold)
    # A person may declare anyone's work finished, but takes it from nobody in passing.
    overrules = status in FINISHED and not session.is_agent
    if hold and status and not (tasks.holds(card) or overrules):
        raise _release_first(session, card, hold)
    if status == TaskStatus.DONE != card.status and session.is_agent:
        _refuse_if_unfinished(tasks, card, along_with)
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
    return session.draft.add(_with_its_work(session, card, edit) if finishes else edit)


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


def release(session: Session, task_id: str, force: bool) -> None:
    actor, (_, card) = session.actor, end_lapsed(session, task_id)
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


def settle(session: Session, task_id: str, keep: str | None) -> None:
    """End all claims but one: the named claimant's, or else that of the one who has the task."""
    _, card = end_lapsed(session, task_id)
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
    session: Session, card: TaskCard, hold: Hold, to_release: str | None = None
) -> DevtwinError:
    """The remedy is to take it over, unless `to_release` words the advice to end the claim."""
    state, actor, who, advice = session.state, session.actor, hold.name, "take it over"
    if hold.is_at(actor) and not hold.is_of(actor):
        who = f"another session of {hold.name} in this worktree"
        advice = "if that one has ended, carry on"
    elif hold.name == actor.name and not hold.is_at(actor):
        who = f"{hold.name} in another worktree" + (f", on {hold.branch}" if hold.branch else "")
    elif hold.synced and not card.claims:
        advice = "that claim has lapsed, unless a clock is wrong; take it over"
    task = state.typed_ref(card)
    remedy = Remedy("task claim", task=task, take=True)
    if to_release:
        remedy, advice = Remedy("task release", task=task, force=True), to_release
    message = f"{state.ref(card)} is claimed by {who} ({ago(hold.active_at, session.clock())})"
    return DevtwinError(Code.CLAIMED, message, remedy=remedy, advice=advice, holder=hold.name)


def branch_to_note(session: Session, hold: Hold | None) -> str | None:
    """The one checked out, unless the claim's own has had commits since. Never the main line."""
    if (merges := session.merges) is None:
        return None
    branches = merges.branches
    noted = hold.branch if hold and hold.branch != branches.main else None
    if hold and not (
        hold.is_at(session.actor) or (hold.can_be_ended_by(session.actor) and session.is_agent)
    ):
        return noted
    if hold and noted and merges.current_branch != noted:
        if any(branches.time_of(tip) >= seconds(hold.since) for tip in branches.tips(noted)):
            if merges.work_of(noted):
                return noted
    return merges.current_branch or noted


def _with_its_work(session: Session, card: TaskCard, edit: TaskEdit) -> TaskEdit:
    """Of a task that is being finished."""
    merges, is_review = session.merges, edit.status == TaskStatus.REVIEW
    is_anothers = card.assignee and not card.hold and not session.actor.answers_to(card.assignee)
    if not merges or is_anothers or is_question(card):
        return edit
    if not (branch := branch_to_note(session, card.hold)):
        return edit
    basis = merges.work_of(branch) if is_review or session.state.dependants[card.id] else None
    # A merge that is over cannot be the outcome of this review.
    if is_review and basis and merges.fates([TaskWork(branch, basis)])[0].commit:
        return edit
    return evolve(edit, branch=branch, basis=basis)
