"""A packet of chosen records and tasks, for someone without the board. Nothing personal."""

from collections.abc import Sequence
from typing import Any

from devtwin.briefing import context
from devtwin.briefing.context import REMINDER, Caution
from devtwin.briefing.selection import current_cards
from devtwin.briefing.tasks import is_question
from devtwin.model.errors import invalid
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard
from devtwin.model.values import frozen
from devtwin.verbs.bearing import records_for
from devtwin.verbs.lookup import find_item
from devtwin.verbs.records.viewing import labelled
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task


@frozen(kw_only=True)
class Handoff:
    notice: str = REMINDER
    project: str
    branch: str | None
    warnings: list[Caution]
    records: list[Record]
    tasks: list[TaskDetail]
    #: Current records that are not in the packet.
    left_out: int
    receipt: dict[str, Any]
    packet_hash: str


def handoff(session: Session, items: Sequence[str] = (), *, about: str | None = None) -> Handoff:
    """The items named. With no record among them, those of a brief; with none, your claims too."""
    state, project, worktree = session.state, session.project, session.worktree
    chosen = list({item.id: item for item in (find_item(session, i) for i in items)}.values())
    cards = [item for item in chosen if isinstance(item, TaskCard)]
    records = [labelled(session, item) for item in chosen if isinstance(item, Record)]
    if private := next((short(record.id) for record in records if record.private), None):
        raise invalid(
            f"{private} is private, and a handoff is for others",
            remedy=Remedy("record share", record=private),
        )
    if not records:
        briefed = records_for(session, about=about, tasks=[card.id for card in cards], whole=True)
        records = [record for record in briefed if not record.private]
    if not chosen:
        cards = session.tasks().held
    # What a task had to ask, and the answer, is part of it.
    blockers = filter(None, (state.task(each) for card in cards for each in card.blocked_by))
    wanted = dict.fromkeys(card.id for card in (*cards, *filter(is_question, blockers)))
    tasks = [show_task(session, task_id) for task_id in wanted]
    head = worktree.head if worktree else None
    receipt = context.records_receipt(project.scope, project.id, head, records)
    receipt["tasks"] = [{"id": task.id, "version": task.version} for task in tasks]
    current = {card.id for card in current_cards(state, project)} - set(state.private_ids)
    return Handoff(
        project=project.id,
        branch=worktree.branch if worktree else None,
        warnings=context.worktree_warnings(worktree),
        records=records,
        tasks=tasks,
        left_out=len(current - {record.id for record in records}),
        receipt=receipt,
        packet_hash=context.receipt_hash(receipt),
    )
