"""What waits for a person: questions, proposals, conflicts and stale records."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import frozen

from devtwin.briefing.conflicts import Conflict, conflicts
from devtwin.briefing.context import in_brief_order
from devtwin.briefing.tasks import Tasks
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import Task, TaskCard
from devtwin.verbs.page import Page, page
from devtwin.verbs.record_views import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.task_detail import TaskDetail, show_task


class Waiting(NamedTuple):
    """What others wait for a person to do. Counting it takes no look at the worktree."""

    conflicts: list[Conflict]
    questions: list[TaskCard]
    proposals: list[RecordCard]

    @property
    def total(self) -> int:
        return len(self.conflicts) + len(self.questions) + len(self.proposals)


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
    """A conflict, with the tasks or the rival records that it is about."""

    conflict: Conflict
    tasks: list[Task]
    records: list[RecordDetail]
    #: The record that the rivals each superseded.
    replaced: Record | None
    claimants: tuple[str, ...]


def waiting(session: Session) -> Waiting:
    tasks, own = session.tasks(), session.project.ids
    proposed = (c for c in session.state.live_records if c.status == "proposed")
    proposals = in_brief_order(card for card in proposed if card.project in own)
    return Waiting(conflicts(tasks, session.identity), tasks.questions, proposals)


def questions(session: Session, found: Waiting, limit: int, offset: int) -> Page[Question]:
    tasks = session.tasks()

    def view(card: TaskCard) -> Question:
        dependants = _views(tasks, session.state.dependants.get(card.id, ()))
        return Question(show_task(session, card.id), [t for t in dependants if t.status != "done"])

    return page(found.questions, view, limit, offset)


def proposals(session: Session, found: Waiting, limit: int, offset: int) -> Page[Proposal]:
    def view(card: RecordCard) -> Proposal:
        record = show_record(session, card.id)
        return Proposal(record, list(filter(None, map(session.state.record, record.supersedes))))

    return page(found.proposals, view, limit, offset)


def disputes(session: Session, found: Waiting, limit: int, offset: int) -> Page[Dispute]:
    tasks = session.tasks()

    def view(conflict: Conflict) -> Dispute:
        rivals = conflict.ids[1:] if conflict.kind == "rival-successors" else ()
        records = [show_record(session, each) for each in rivals]
        replaced, card = session.state.record(conflict.ids[0]), tasks.card(conflict.ids[0])
        claimants = tuple(card.claimants) if card else ()
        return Dispute(conflict, _views(tasks, conflict.ids), records, replaced, claimants)

    return page(found.conflicts, view, limit, offset)


def _views(tasks: Tasks, task_ids: Iterable[str]) -> list[Task]:
    return [tasks.view(card) for card in map(tasks.card, task_ids) if card]
