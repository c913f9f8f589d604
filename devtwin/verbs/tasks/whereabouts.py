"""Which branch a task's work is on."""

from attrs import evolve

from devtwin.briefing.tasks import is_question
from devtwin.model.events import TaskEdit
from devtwin.model.task import Hold, TaskCard, TaskWork
from devtwin.model.times import seconds
from devtwin.model.vocabulary import TaskStatus
from devtwin.verbs.session import Session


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


def with_its_work(session: Session, card: TaskCard, edit: TaskEdit) -> TaskEdit:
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
