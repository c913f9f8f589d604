"""What waits for a person: conflicts, questions, tasks in review, and records to judge."""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from devtwin.briefing import suggestions
from devtwin.briefing.conflicts import Conflict, ConflictKind, conflicts
from devtwin.briefing.suggestions import Suggestion
from devtwin.briefing.tasks import by_urgency, is_question
from devtwin.evidence.tally import worktree_checksum
from devtwin.model.project import Project
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import Comment, Task, TaskCard
from devtwin.model.values import frozen
from devtwin.model.vocabulary import RecordStatus, TaskStatus
from devtwin.verbs.briefs import stale_in
from devtwin.verbs.page import Page
from devtwin.verbs.records import origins, reviewing
from devtwin.verbs.records.reviewing import ReviewGroup, with_status
from devtwin.verbs.records.viewing import RecordDetail, show_record, similar, whole
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task


class Waiting(NamedTuple):
    """A record is in one part only. A stale one takes its dispute and its successor along."""

    conflicts: list[Conflict]
    questions: list[TaskCard]
    reviews: list[TaskCard]
    proposals: list[RecordCard]
    disputes: list[RecordCard]
    leftovers: list[Suggestion]
    stale: list[str]

    @property
    def total(self) -> int:
        return sum(len(getattr(self, part)) for part in self._fields)


@frozen
class Question:
    task: TaskDetail
    #: The open tasks that cannot go on until it is answered.
    holds_up: list[Task]


@frozen
class Proposal:
    record: RecordDetail
    #: Those that it names as replaced, of which some may have gone since.
    replaces: list[Record]
    similar: list[Record]


@frozen
class ConflictDetail:
    """A conflict, with the tasks and the records that it is about."""

    conflict: Conflict
    tasks: list[TaskDetail]
    records: list[RecordDetail]
    #: The record that `records` each superseded. A ring of successors has none.
    replaced: Record | None
    #: Who has the task, and then who else took it on.
    claimants: list[str]
    answers: list[Comment]
    #: Whether a decision was made of one of those answers.
    is_decided: bool


def waiting(session: Session) -> Waiting:
    tasks = session.tasks()
    in_review = (c for c in tasks.under_way if c.status == TaskStatus.REVIEW and not is_question(c))
    stale, successors = stale_in(session, session.project), reviewing.proposed_successors(session)
    shown = stale | {successors[each].id for each in stale & successors.keys()}
    proposals, disputes = (
        [card for card in with_status(session, status) if card.id not in shown]
        for status in (RecordStatus.PROPOSED, RecordStatus.DISPUTED)
    )
    shown |= {card.id for card in proposals + disputes}
    state = session.state
    heirs = (whole(session, card) for card in state.live_records if state.predecessors[card.id])
    leftovers = suggestions.in_project(state, session.checker(), session.project, heirs)
    return Waiting(
        conflicts(tasks),
        tasks.questions,
        by_urgency(in_review),
        proposals,
        disputes,
        [each for each in leftovers if each.id not in shown],
        sorted(stale),
    )


class StaleGroups:
    """A server keeps one: each cause costs a look at git's history, and most writes change none."""

    def __init__(self) -> None:
        self._made_of: object = None
        self._groups: list[ReviewGroup] = []

    def page(self, session: Session, found: Waiting, limit: int, offset: int) -> Page[ReviewGroup]:
        """The proposals that follow them in a review have a part of their own."""
        total, worktree = len(found.stale), session.worktree
        end = min(offset + limit, total)
        if worktree is None or end <= offset:
            return Page([], total)
        files = worktree_checksum(session.git.root, worktree)
        versions = [(card.id, card.version) for card in session.state.live_records]
        made_of = (files, versions, found.stale, offset, end)
        if made_of != self._made_of:
            self._groups = reviewing.review(session, limit=end - offset, offset=offset).groups
            self._made_of = made_of
        return Page(self._groups, total, end if end < total else None)


def other_projects(session: Session) -> list[Session]:
    """The same session, in each other project of its scope."""

    def within(project: Project) -> Session:
        other = copy(session)
        other.project = project
        return other

    return [within(project) for project in session.projects_at("")[1:]]


def question(session: Session, card: TaskCard) -> Question:
    tasks = session.tasks()
    dependants = filter(None, map(tasks.card, session.state.dependants[card.id]))
    held_up = [tasks.view(each) for each in dependants if each.status != TaskStatus.DONE]
    return Question(show_task(session, card.id), held_up)


def proposal(session: Session, card: RecordCard) -> Proposal:
    record = show_record(session, card.id)
    return Proposal(record, _records(session, record.supersedes), similar(session, record))


def proposed_successors(session: Session, record_id: str) -> list[Record]:
    proposals = (whole(session, card) for card in with_status(session, RecordStatus.PROPOSED))
    return [each for each in proposals if record_id in each.supersedes]


def conflicts_over(session: Session, task_id: str) -> list[ConflictDetail]:
    found = conflicts(session.tasks())
    return [conflict_detail(session, each) for each in found if task_id in each.ids]


def conflict_detail(session: Session, conflict: Conflict) -> ConflictDetail:
    named = _records(session, conflict.ids)
    forked = conflict.kind == ConflictKind.SUCCESSORS and any(each.live for each in named)
    replaced = named.pop(0) if forked else None
    cards = list(filter(None, map(session.tasks().card, conflict.ids)))
    decision = origins.latest(session.state, origins.of_answer(conflict.ids[0]))
    return ConflictDetail(
        conflict,
        [show_task(session, card.id) for card in cards],
        [show_record(session, each.id) for each in named],
        replaced,
        [name for card in cards[:1] for name in _contenders(card)],
        [each for card in cards[:1] for each in session.state.rival_answers[card.id]],
        bool(decision and decision.live),
    )


def _contenders(card: TaskCard) -> list[str]:
    return [name for name in (card.assignee, *(rival.name for rival in card.rivals)) if name]


def _records(session: Session, record_ids: Iterable[str]) -> list[Record]:
    return list(filter(None, map(session.state.record, record_ids)))
