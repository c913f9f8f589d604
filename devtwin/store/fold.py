"""Folds events into a state's tables.

Each task and record is a function of its own events in log order. So an event that arrives
late only refolds the item that it names, and the result never depends on the order of arrival.
"""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import zip_longest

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


def _successors(versions: Sequence[OriginVersion]) -> dict[str, str | None]:
    records = [version.record for version in versions]
    return dict(zip_longest(records, records[1:]))


class Fold:
    def __init__(self, state: State, contents: Contents) -> None:
        self._state = state
        self._contents = contents
        self._tasks: dict[str, tuple[TaskState, Position]] = {}
        self._new_nums: set[str] = set()

    def apply(self, events: Iterable[LoggedEvent]) -> None:
        """Fold events in. One that was folded before changes nothing."""
        by_item: dict[str, dict[Position, LoggedEvent]] = {}
        tied: dict[str, set[str]] = {}
        bound: dict[str, set[FolderBinding]] = {}
        for logged in events:
            if isinstance(bind := logged.event, ProjectBind):
                binding = FolderBinding(logged.order, bind.scope, bind.path, bind.id, bind.docs)
                bound.setdefault(bind.id, set()).add(binding)
            else:
                by_item.setdefault(logged.event.id, {})[logged.order] = logged
                for tie in getattr(logged.event, "ties", None) or ():
                    tied.setdefault(tied_path(tie), set()).add(logged.event.id)
        for path, items in tied.items():
            self._state.tied.set(path, sorted(items.union(self._state.tied[path])))
        for project, bindings in bound.items():
            known = self._state.folders[project]
            self._state.folders.set(project, every := sorted(bindings.union(known)))
            self._count(project, len(every) - len(known))
        self._fold_items(by_item)

    def _fold_items(self, by_item: dict[str, dict[Position, LoggedEvent]]) -> None:
        """What many items share is stored once for all of them, or the fold would be quadratic."""
        state, self._new_nums = self._state, set()
        records = {}
        with ExitStack() as tables:
            for table in (state.names, state.children, state.dependants, state.predecessors):
                tables.enter_context(table.changed_at_once())
            for item_id, arrived in by_item.items():
                if item_id.startswith(ids.TASK):
                    self._task(item_id, arrived)
                else:
                    records[item_id] = self._extend(item_id, arrived)
            self._records(records)
        # Also a second import's number: its clone has shown it, and may type it again.
        for num in self._new_nums:
            if len(sharing := state.names[num]) > 1:
                state.shared_nums.set(num, sharing)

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
        if task_id not in state.unsorted:
            state.unsorted.set(task_id, [before] if before else [])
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
                self._new_nums.add(str(num))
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

    def _records(self, histories: dict[str, list[LoggedEvent]]) -> None:
        state = self._state
        of_origin: dict[str, list[OriginVersion]] = {}
        for record_id, history in histories.items():
            if (found := first_add(history)) is None:
                continue
            first, add = found
            # An earlier add of the same id may have arrived, and name another origin.
            if (before := state.whole_records.get(record_id)) and before.origin is not None:
                of_origin.setdefault(before.origin, [])
            if add.origin is None:
                self._store_record(history, None)
            else:
                of_origin.setdefault(add.origin, []).append(OriginVersion(first.order, record_id))
        for origin, arrived in of_origin.items():
            earlier = state.origins[origin]
            versions = sorted(
                [*(each for each in earlier if each.record not in histories), *arrived]
            )
            if versions:
                state.origins.set(origin, versions)
            else:
                state.origins.discard(origin)
            successors = _successors(earlier)
            for version, successor in _successors(versions).items():
                if version in histories or successors[version] != successor:
                    self._store_record(histories.get(version) or state.history(version), successor)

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
        if card.branch and record.live:
            state.limited_cards.set(record.id, card)
        elif before:
            state.limited_cards.discard(record.id)
        events = (logged.event for logged in history)
        may_be_in_a_ring = any(isinstance(e, RecordSupersede) and e.existing for e in events)
        if len(record.superseded_by) > 1 or may_be_in_a_ring:
            state.forks.set(record.id, True)
        else:
            state.forks.discard(record.id)
