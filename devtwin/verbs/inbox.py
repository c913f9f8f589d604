"""What waits for a person: conflicts, questions, tasks in review and proposals."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import frozen

from devtwin.briefing.conflicts import Conflict, conflicts
from devtwin.briefing.context import in_brief_order
from devtwin.briefing.tasks import Tasks, by_urgency, is_question
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import Task, TaskCard
from devtwin.model.vocabulary import RecordStatus, TaskStatus
from devtwin.verbs.page import Page, page
from devtwin.verbs.records.viewing import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task


class Waiting(NamedTuple):
    """What others wait for a person to do. Counting it takes no look at the worktree."""

    conflicts: list[Conflict]
    questions: list[TaskCard]
    reviews: list[TaskCard]
    proposals: list[RecordCard]

    @property
    def total(self) -> int:
        return len(self.conflicts) + len(self.questions) + len(self.reviews) + len(self.proposals)


@frozen
class Question:
    task: TaskDetail
    #: The open tasks that cannot go on until it is answered.
    holds_up: list[Task]


@frozen
class Proposal:
    record: RecordDetail
    replaces: list[Record]


@frozen
class Dispute:
    """A conflict, with the tasks and the records that it is about."""

    conflict: Conflict
    tasks: list[Task]
    records: list[RecordDetail]
    #: The record that `records` each superseded. A ring of successors has none.
    replaced: Record | None
    claimants: tuple[str, ...]


def waiting(session: Session) -> Waiting:
    tasks, own = session.tasks(), session.project.ids
    proposed = (c for c in session.state.live_records if c.status == RecordStatus.PROPOSED)
    proposals = in_brief_order(card for card in proposed if card.project in own)
    in_review = by_urgency(
        c for c in tasks.open if c.status == TaskStatus.REVIEW and not is_question(c)
    )
    return Waiting(conflicts(tasks, session.identity), tasks.questions, in_review, proposals)


def questions(session: Session, found: Waiting, limit: int, offset: int) -> Page[Question]:
    tasks = session.tasks()

    def view(card: TaskCard) -> Question:
        dependants = _views(tasks, session.state.dependants[card.id])
        return Question(
            show_task(session, card.id), [t for t in dependants if t.status != TaskStatus.DONE]
        )

    return page(found.questions, view, limit, offset)


def reviews(session: Session, found: Waiting, limit: int, offset: int) -> Page[TaskDetail]:
    return page(found.reviews, lambda card: show_task(session, card.id), limit, offset)


def proposals(session: Session, found: Waiting, limit: int, offset: int) -> Page[Proposal]:
    def view(card: RecordCard) -> Proposal:
        record = show_record(session, card.id)
        return Proposal(record, list(filter(None, map(session.state.record, record.supersedes))))

    return page(found.proposals, view, limit, offset)


def disputes(session: Session, found: Waiting, limit: int, offset: int) -> Page[Dispute]:
    return page(found.conflicts, lambda each: _dispute(session, each), limit, offset)


def disputes_over(session: Session, found: Waiting, task_id: str) -> list[Dispute]:
    return [_dispute(session, each) for each in found.conflicts if task_id in each.ids]


def _dispute(session: Session, conflict: Conflict) -> Dispute:
    tasks = session.tasks()
    named = list(filter(None, map(session.state.record, conflict.ids)))
    forked = conflict.kind == "rival-successors" and any(each.live for each in named)
    replaced = named.pop(0) if forked else None
    records = [show_record(session, each.id) for each in named]
    claimants = [name for card in map(tasks.card, conflict.ids) if card for name in card.claimants]
    return Dispute(conflict, _views(tasks, conflict.ids), records, replaced, tuple(claimants))


def _views(tasks: Tasks, task_ids: Iterable[str]) -> list[Task]:
    return [tasks.view(card) for card in map(tasks.card, task_ids) if card]
