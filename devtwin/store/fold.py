"""Folds events into a state's tables.

Each task and record is a function of its own events in log order. So an event that arrives
late only refolds the item that it names, and the result never depends on the order of arrival.
"""

from collections.abc import Iterable, Sequence

from devtwin.model import ids
from devtwin.model.events import LoggedEvent, ProjectBind, RecordSupersede
from devtwin.model.events.tasks import extend_task, fold_task
from devtwin.model.events.undo import Undo, with_undone_blanked
from devtwin.model.position import Position
from devtwin.model.record import RecordCard, tied_path
from devtwin.model.task import TaskCard
from devtwin.model.task_state import TaskState
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.record_fold import Contents, first_add, fold_record, record_card
from devtwin.store.state import FolderBinding, OriginVersion, State
from devtwin.store.variants import store_variants


class Fold:
    def __init__(self, state: State, contents: Contents) -> None:
        self._state = state
        self._contents = contents
        self._tasks: dict[str, tuple[TaskState, Position]] = {}

    def apply(self, events: Iterable[LoggedEvent]) -> None:
        """Fold events in. One that was folded before changes nothing."""
        by_item: dict[str, dict[Position, LoggedEvent]] = {}
        tied: dict[str, set[str]] = {}
        for logged in events:
            if isinstance(logged.event, ProjectBind):
                self._bind(logged, logged.event)
            else:
                by_item.setdefault(logged.event.id, {})[logged.order] = logged
                for tie in getattr(logged.event, "ties", None) or ():
                    tied.setdefault(tied_path(tie), set()).add(logged.event.id)
        for path, items in tied.items():
            self._state.tied.set(path, sorted(items.union(self._state.tied[path])))
        for item_id, arrived in by_item.items():
            if item_id.startswith(ids.TASK):
                self._task(item_id, arrived)
            else:
                self._record(item_id, self._extend(item_id, arrived))

    def _bind(self, logged: LoggedEvent, bind: ProjectBind) -> None:
        binding = FolderBinding(logged.order, bind.scope, bind.path, bind.id, bind.docs)
        if binding not in (bindings := self._state.folders[bind.id]):
            self._state.folders.set(bind.id, sorted([*bindings, binding]))
            self._count(bind.id, 1)

    def _count(self, project: str, events: int) -> None:
        counts = self._state.event_counts
        if total := (counts.get(project) or 0) + events:
            counts.set(project, total)
        else:
            counts.discard(project)

    def _recount(self, before: TaskCard | RecordCard | None, after: TaskCard | RecordCard) -> None:
        if before:
            self._count(before.project, -before.version)
        self._count(after.project, after.version)

    def _extend(self, item_id: str, arrived: dict[Position, LoggedEvent]) -> list[LoggedEvent]:
        known = {logged.order: logged for logged in self._state.history(item_id)}
        history = with_undone_blanked([logged for _, logged in sorted((known | arrived).items())])
        self._state.histories.set(item_id, history)
        return history

    def _task(self, task_id: str, arrived: dict[Position, LoggedEvent]) -> None:
        state = self._state
        is_known = task_id in state.histories
        before = state.task(task_id) if is_known else None
        fold, last = self._tasks.get(task_id, (None, None))
        undoes = any(isinstance(logged.event, Undo) for logged in arrived.values())
        if fold and last and last < min(arrived) and not undoes:
            # A batch may touch one task many times; it should not refold it for each.
            history = [logged for _, logged in sorted(arrived.items())]
            state.histories.extend(task_id, history)
            extend_task(fold, history)
        elif (fold := fold_task(history := self._extend(task_id, arrived))) is None:
            return
        if is_known:
            self._tasks[task_id] = fold, history[-1].order
        card = fold.card()
        self._recount(before, card)
        (state.closed_cards if card.status == TaskStatus.DONE else state.open_cards).set(
            task_id, card
        )
        if before and (before.status == TaskStatus.DONE) != (card.status == TaskStatus.DONE):
            (state.open_cards if card.status == TaskStatus.DONE else state.closed_cards).discard(
                task_id
            )
        for alias in fold.aliases:
            state.names.include(alias.lower(), task_id)
        for num in fold.nums:
            if state.names.include(str(num), task_id):
                state.facts["num"] = max(num, state.facts.get("num", 0))
                state.facts["nums"] = state.facts.get("nums", 0) + 1
                # Also a second import's number: its clone has shown it, and may type it again.
                if len(sharing := state.names[str(num)]) > 1:
                    state.shared_nums.set(str(num), sharing)
        if card.claims or card.status == TaskStatus.REVIEW:
            state.cards_under_way.set(task_id, card)
        elif before:
            state.cards_under_way.discard(task_id)
        if fold.work:
            state.task_work.set(task_id, fold.work)
        elif before:
            state.task_work.discard(task_id)
        if answers := fold.answers and fold.rival_answers():
            state.rival_answers.set(task_id, answers)
        elif before:
            state.rival_answers.discard(task_id)
        if before and before.parent and before.parent != card.parent:
            state.children.exclude(before.parent, task_id)
        if card.parent:
            state.children.include(card.parent, task_id)
        earlier_blockers = set(before.blocked_by if before else ())
        for blocker in earlier_blockers.difference(card.blocked_by):
            state.dependants.exclude(blocker, task_id)
        for blocker in set(card.blocked_by) - earlier_blockers:
            state.dependants.include(blocker, task_id)

    def _record(self, record_id: str, history: list[LoggedEvent]) -> None:
        if (found := first_add(history)) is None:
            return
        first, add = found
        if add.origin is None:
            self._store_record(history, None)
            return
        others = [each for each in self._state.origins[add.origin] if each.record != record_id]
        versions = sorted([*others, OriginVersion(first.order, record_id)])
        self._state.origins.set(add.origin, versions)
        in_order = [version.record for version in versions]
        for version, successor in zip(in_order, [*in_order[1:], None], strict=True):
            events = history if version == record_id else self._state.history(version)
            self._store_record(events, successor)

    def _store_record(self, history: Sequence[LoggedEvent], next_of_origin: str | None) -> None:
        state = self._state
        record, variants = fold_record(history, self._contents, next_of_origin)
        store_variants(state, record, variants)
        state.whole_records.set(record.id, record)
        here, gone = state.live_cards, state.past_cards
        if not record.live:
            here, gone = gone, here
        before = here.get(record.id) or gone.get(record.id)
        card = record_card(record, variants, len(history))
        self._recount(before, card)
        here.set(record.id, card)
        gone.discard(record.id)
        events = (logged.event for logged in history)
        may_be_in_a_ring = any(isinstance(e, RecordSupersede) and e.existing for e in events)
        if len(record.superseded_by) > 1 or may_be_in_a_ring:
            state.forks.set(record.id, True)
        else:
            state.forks.discard(record.id)
