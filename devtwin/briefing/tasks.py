"""A project's tasks at one moment: which are ready, and what each waits for."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import chain
from operator import itemgetter

from devtwin.model.project import Project
from devtwin.model.task import PLAIN_FIELDS, Claim, Task, TaskCard, as_of, is_free_for, lapse_line
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus
from devtwin.store.state import State

_AGE = itemgetter(*map(TaskCard._fields.index, ("created_at", "num", "id")))


def in_urgent_order(cards: Iterable[TaskCard]) -> Iterator[TaskCard]:
    """By priority, then oldest. A priority is sorted only when the reader gets that far."""
    ranks: dict[str, list[TaskCard]] = {priority: [] for priority in Priority}
    for card in cards:
        ranks[card.priority].append(card)
    return chain.from_iterable(sorted(same, key=_AGE) for same in ranks.values())


def by_urgency(cards: Iterable[TaskCard]) -> list[TaskCard]:
    return list(in_urgent_order(cards))


def next_for(identity: str, ready: Iterable[TaskCard]) -> TaskCard | None:
    """The top one that is not assigned to someone else."""
    return next((card for card in in_urgent_order(ready) if is_free_for(card, identity)), None)


def is_question(card: TaskCard) -> bool:
    return QUESTION_TAG in card.tags


class Tasks:
    def __init__(self, state: State, project: Project, now: datetime) -> None:
        self.state, self.project = state, project
        self._line = lapse_line(now)

    def card(self, task_id: str) -> TaskCard | None:
        card = self.state.task(task_id)
        return card and as_of(card, self._line)

    @cached_property
    def open(self) -> list[TaskCard]:
        ids, line = self.project.ids, self._line
        cards = (card for card in self.state.open_tasks if card.project in ids)
        return [as_of(card, line) if card.claimants else card for card in cards]

    @cached_property
    def closed(self) -> list[TaskCard]:
        return [card for card in self.state.closed_tasks if card.project in self.project.ids]

    @cached_property
    def questions(self) -> list[TaskCard]:
        return by_urgency(card for card in self.open if QUESTION_TAG in card.tags)

    @cached_property
    def _candidates(self) -> list[TaskCard]:
        return [c for c in self.open if c.status == TaskStatus.READY and QUESTION_TAG not in c.tags]

    @cached_property
    def ready(self) -> list[TaskCard]:
        """Those that can be started, in no order."""
        everyone = self.state.open_tasks
        open_ids, parents = {card.id for card in everyone}, {card.parent for card in everyone}
        return [
            card
            for card in self._candidates
            if card.id not in parents and open_ids.isdisjoint(card.blocked_by)
        ]

    def why_none_ready(self) -> str:
        statuses = [card.status for card in self.open if not is_question(card)]
        counts = {
            "blocked": len(self._candidates),
            "claimed or in progress": statuses.count(TaskStatus.IN_PROGRESS),
            "in review": statuses.count(TaskStatus.REVIEW),
            "in the backlog": statuses.count(TaskStatus.BACKLOG),
            "waiting for an answer": len(self.questions),
        }
        reasons = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
        return f"no task is ready: {reasons or 'none is open'}"

    def waits_for(self, card: TaskCard) -> list[str]:
        """Its open blockers and children. A child does not wait for its parent."""
        state = self.state
        return [i for i in (*card.blocked_by, *state.children[card.id]) if state.is_open(i)]

    def refs(self, task_ids: Iterable[str]) -> tuple[str, ...]:
        cards = sorted(filter(None, map(self.state.task, task_ids)), key=lambda card: card.num)
        return tuple(map(self.state.ref, cards))

    def view(self, card: TaskCard) -> Task:
        active_at = card.holder_active_at
        return Task(
            id=card.id,
            num=card.num,
            ref=self.state.ref(card),
            **{name: getattr(card, name) for name in PLAIN_FIELDS},
            status=card.status,
            tags=tuple(card.tags),
            assignee=card.assignee,
            claim=Claim(card.claimants[0], active_at) if active_at else None,
            blocked_by=tuple(card.blocked_by),
            waiting_for=() if card.status == TaskStatus.DONE else self.refs(self.waits_for(card)),
            author=card.author,
            created_at=card.created_at,
            updated_at=card.updated_at,
        )
