"""A project's tasks at one moment: which are ready, and what each waits for."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.model.actor import Actor
from devtwin.model.project import Project
from devtwin.model.task import (
    CLAIM_IDLE,
    FINISHED,
    MOST_SKEW,
    PLAIN_FIELDS,
    Claim,
    Hold,
    Task,
    TaskCard,
    TaskWork,
    Unmerged,
    without_lapsed,
)
from devtwin.model.times import day_of, seconds, stamp
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus
from devtwin.store.lanes import BLOCKED, Lanes, Line, column_of
from devtwin.store.state import State
from devtwin.store.waiting import Waits, ancestors

if TYPE_CHECKING:
    from devtwin.evidence.arrival.task_branches import Fate, Merges

COLUMNS = (TaskStatus.BACKLOG, BLOCKED, *list(TaskStatus)[1:])
_RANKS = {priority: priority.rank for priority in Priority}


def by_urgency(cards: Iterable[TaskCard]) -> list[TaskCard]:
    """By priority, then oldest."""
    return sorted(
        cards, key=lambda card: (_RANKS[card.priority], card.created_at, card.num, card.id)
    )


def is_question(card: TaskCard) -> bool:
    return QUESTION_TAG in card.tags


class Tasks:
    def __init__(
        self,
        state: State,
        project: Project,
        now: datetime,
        reader: Actor,
        is_gone: Callable[[str], bool] = lambda worktree: False,
        merges: "Callable[[], Merges | None]" = lambda: None,
    ) -> None:
        self.state, self.project, self.reader = state, project, reader
        self._now, self._is_gone, self._merges = now, is_gone, merges
        self.waits = Waits(state)

    @cached_property
    def today(self) -> str:
        return day_of(self._now)

    @cached_property
    def _live_times(self) -> tuple[str, str]:
        return stamp(self._now - CLAIM_IDLE), stamp(self._now + MOST_SKEW)

    def stands(self, claim: Hold) -> bool:
        earliest, latest = self._live_times
        return earliest <= claim.active_at <= latest and not self.is_orphaned(claim)

    def is_orphaned(self, claim: Hold) -> bool:
        """Whether it was made in a worktree of this clone that has been removed."""
        return claim.worktree is not None and self._is_gone(claim.worktree)

    def card(self, task_id: str) -> TaskCard | None:
        card = self.state.task(task_id)
        return card and without_lapsed(card, self.stands)

    @cached_property
    def open(self) -> list[TaskCard]:
        ids, stands = self.project.ids, self.stands
        cards = (card for card in self.state.open_tasks if card.project in ids)
        return [without_lapsed(card, stands) if card.claims else card for card in cards]

    @cached_property
    def under_way(self) -> list[TaskCard]:
        """Those with a claim or in review, closed ones included, without loading the rest."""
        cards = (c for c in self.state.cards_under_way.values() if c.project in self.project.ids)
        return [without_lapsed(card, self.stands) for card in cards]

    @cached_property
    def lanes(self) -> Lanes:
        return Lanes(self.state).brought_up_to_date()

    @cached_property
    def _watched(self) -> dict[str, list[TaskCard]]:
        """By column, the open tasks that are in no lane, since the time or the reader decides."""
        columns: dict[str, list[TaskCard]] = {name: [] for name in COLUMNS}
        for first_day, card in self.lanes.watched.values():
            if card.project in self.project.ids:
                columns[column_of(card, first_day > self.today)].append(card)
        for card in self.under_way:
            if card.status != TaskStatus.DONE:
                columns[self.column(card)].append(card)
        return columns

    def _watched_in(self, *columns: str) -> list[TaskCard]:
        return [card for name in columns for card in self._watched[name]]

    def column(self, card: TaskCard) -> str:
        return column_of(card, card.status == TaskStatus.READY and self.must_wait(card))

    def in_columns(self, *columns: str) -> Line:
        return self.lanes.line(self.project.ids, columns, self._watched_in(*columns))

    @property
    def started(self) -> list[TaskCard]:
        """Those in progress or in review, in no order."""
        return self._watched_in(TaskStatus.IN_PROGRESS, TaskStatus.REVIEW)

    @property
    def held(self) -> list[TaskCard]:
        """Those that the reader holds."""
        return by_urgency(filter(self.holds, self.under_way))

    def holds(self, card: TaskCard) -> bool:
        return card.hold is not None and card.hold.can_be_ended_by(self.reader)

    @cached_property
    def overdue(self) -> list[TaskCard]:
        today = self.today
        late = by_urgency(c for c in self._watched_in(*COLUMNS) if c.due and c.due < today)
        return sorted(late, key=lambda card: card.due or "")

    @cached_property
    def closed(self) -> list[TaskCard]:
        return [card for card in self.state.closed_tasks if card.project in self.project.ids]

    @cached_property
    def questions(self) -> list[TaskCard]:
        return by_urgency(c for c in self._watched_in(*COLUMNS) if QUESTION_TAG in c.tags)

    @cached_property
    def ready(self) -> Line:
        """Those that can be started."""
        return self._work_in(TaskStatus.READY)

    def _work_in(self, column: str) -> Line:
        cards = [card for card in self._watched[column] if not is_question(card)]
        return self.lanes.line(self.project.ids, [column], cards)

    def is_ready(self, card: TaskCard) -> bool:
        """What `ready` says of one task, without loading the rest."""
        startable = card.status == TaskStatus.READY and card.project in self.project.ids
        return startable and not is_question(card) and not self.must_wait(card)

    def must_wait(self, card: TaskCard) -> bool:
        return self.waits.first_day(card) > self.today

    def deferral(self, card: TaskCard) -> str | None:
        if card.defer and card.defer > self.today:
            return f"until {card.defer}"
        for whole in self.waits.inherited(card).wholes:
            if whole.status == TaskStatus.BACKLOG:
                return f"while {self.state.ref(whole)} is in the backlog"
            if whole.defer and whole.defer > self.today:
                return f"with {self.state.ref(whole)} until {whole.defer}"
        return None

    def why_none_ready(self) -> str:
        waiting = self._work_in(BLOCKED)
        deferred = sum(1 for card in waiting if self.deferral(card))
        counts = {
            "blocked": len(waiting) - deferred,
            "deferred": deferred,
            "claimed or in progress": len(self._work_in(TaskStatus.IN_PROGRESS)),
            "in review": len(self._work_in(TaskStatus.REVIEW)),
            "in the backlog": len(self._work_in(TaskStatus.BACKLOG)),
            "waiting for an answer": len(self.questions),
        }
        reasons = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
        return f"no task is ready: {reasons or 'none is open'}"

    def left_open(self, card: TaskCard) -> list[str]:
        """Its own open blockers and children."""
        state = self.state
        return [i for i in (*card.blocked_by, *state.children[card.id]) if state.is_open(i)]

    def waits_for(self, card: TaskCard) -> list[str]:
        """A child waits for its parent's blockers, but not for its parent."""
        return list(dict.fromkeys([*self.left_open(card), *self.waits.inherited(card).blockers]))

    def refs(self, task_ids: Iterable[str]) -> tuple[str, ...]:
        cards = sorted(filter(None, map(self.state.task, task_ids)), key=lambda card: card.num)
        return tuple(map(self.state.ref, cards))

    def view(self, card: TaskCard) -> Task:
        is_open, work = card.status != TaskStatus.DONE, self._work(card)
        merged_in, likely = self._merged_in(card, work) if work and is_open else (None, None)
        return Task(
            id=card.id,
            num=card.num,
            ref=self.state.ref(card),
            **{name: getattr(card, name) for name in PLAIN_FIELDS},
            status=card.status,
            tags=tuple(card.tags),
            assignee=card.assignee,
            claim=card.hold and self._claim(card.hold),
            blocked_by=tuple(card.blocked_by),
            waiting_for=self.refs(self.waits_for(card)) if is_open else (),
            overdue=bool(is_open and card.due and card.due < self.today),
            deferred=self.deferral(card) if is_open else None,
            branch=work and work.branch,
            merged_in=merged_in,
            maybe_merged_in=likely,
            builds_on=self._builds_on(card) if is_open else (),
            author=card.author,
            created_at=card.created_at,
            updated_at=card.updated_at,
        )

    def _claim(self, hold: Hold) -> Claim:
        here = "another session" if hold.is_at(self.reader) else None
        whose = "you" if hold.can_be_ended_by(self.reader) else here
        return Claim(hold.name, hold.active_at, hold.branch, whose)

    def _work(self, card: TaskCard) -> TaskWork | None:
        if card.hold:
            return TaskWork(card.hold.branch) if card.hold.branch else None
        return self.state.task_work.get(card.id) if card.status in FINISHED else None

    def _fate(self, work: TaskWork) -> "Fate | None":
        if (merges := self._merges()) is None or work.branch == merges.branches.main:
            return None
        return merges.fate(work, lambda: filter(None, map(self._work, self.under_way)))

    def _merged_in(self, card: TaskCard, work: TaskWork) -> tuple[str | None, str | None]:
        """A merge from before the claim is of other work, on a branch that is used again."""
        fate = self._fate(work)
        since = seconds(card.hold.since) if card.hold else 0
        return (fate.commit, fate.likely) if fate and fate.time >= since else (None, None)

    def _builds_on(self, card: TaskCard) -> tuple[Unmerged, ...]:
        state = self.state
        blockers = (each for one in (card, *ancestors(state, card)) for each in one.blocked_by)
        closed = (state.task(each) for each in blockers if not state.is_open(each))
        works = ((blocker, self._work(blocker)) for blocker in closed if blocker)
        return tuple(
            Unmerged(state.ref(blocker), work.branch)
            for blocker, work in works
            if work and (fate := self._fate(work)) and fate.is_known
            if not (fate.commit or fate.likely)
        )


def descendants(
    tasks: Tasks, top: TaskCard, among: set[str] | None = None
) -> Iterator[tuple[TaskCard, int]]:
    """Each with its depth, parents before their parts."""
    pending = [(top, 0)]
    while pending:
        card, depth = pending.pop()
        if depth:
            yield card, depth
        parts = (each for each in tasks.state.children[card.id] if each != top.id)
        cards = [c for c in map(tasks.card, parts) if c and (among is None or c.id in among)]
        pending += [(part, depth + 1) for part in reversed(open_first(cards))]


def open_first(cards: list[TaskCard]) -> list[TaskCard]:
    return sorted(by_urgency(cards), key=lambda card: card.status == TaskStatus.DONE)
