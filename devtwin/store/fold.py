"""Folds events into a state's tables.

Each task and record is a function of its own events in log order. So an event that arrives
late only refolds the item that it names, and the result never depends on the order of arrival.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import Any
from zlib import crc32

from devtwin.model import ids
from devtwin.model.events import LoggedEvent, ProjectBind, RecordSupersede, TaskCreate
from devtwin.model.events.tasks import extend_task, fold_task
from devtwin.model.events.undo import Undo, with_undone_blanked
from devtwin.model.position import Position
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.model.task_state import TaskState
from devtwin.model.variants import Variants
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.record_fold import Contents, first_add, fold_record, record_card
from devtwin.store.state import FolderBinding, OriginVersion, State
from devtwin.store.tables import SetTable, Table


class Fold:
    def __init__(self, state: State, contents: Contents) -> None:
        self._state, self._contents = state, contents
        #: A batch may touch one task many times, and should not refold it for each.
        self._folded: dict[str, tuple[TaskState, Position]] = {}
        # What many items share is stored once for all of them, or the fold would be quadratic.
        self._members: dict[SetTable, dict[str, dict[str, bool]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._counts: dict[str, int] = Counter()

    def apply(self, events: Iterable[LoggedEvent]) -> None:
        """Fold events in. One that was folded before changes nothing."""
        state = self._state
        by_item: dict[str, list[LoggedEvent]] = defaultdict(list)
        bound: dict[str, set[FolderBinding]] = defaultdict(set)
        for logged in events:
            if type(event := logged.event) is ProjectBind:
                binding = FolderBinding(logged.order, event.scope, event.path, event.id, event.docs)
                bound[event.id].add(binding)
            else:
                by_item[event.id].append(logged)
                for tie in getattr(event, "ties", None) or ():
                    self._members[state.tied][tie][event.id] = True
        for project, bindings in bound.items():
            known = state.folders[project]
            state.folders.set(project, every := sorted(bindings.union(known)))
            self._counts[project] += len(every) - len(known)
        records = {}
        for item_id, arrived in by_item.items():
            if item_id.startswith(ids.TASK):
                self._task(item_id, arrived)
            else:
                records[item_id] = self._merged_history(item_id, arrived)
        self._records(records)
        self._store_shared()

    def _store_shared(self) -> None:
        state = self._state
        nums: list[int] = []
        for table, changes in self._members.items():
            for key, members in changes.items():
                before, after = table.change(key, members)
                if table is state.names and after > before and key.isdecimal():
                    nums += [int(key)] * (after - before)
                    # Also a second import's number: its clone has shown it, and may type it again.
                    if after > 1:
                        state.shared_nums.set(key, table[key])
        state.top_num = max([state.top_num, *nums])
        state.num_count += len(nums)
        for project, count in self._counts.items():
            state.event_counts.keep(project, (state.event_counts.get(project) or 0) + count)
        self._members.clear()
        self._counts.clear()

    def _recount(self, before: TaskCard | RecordCard | None, after: TaskCard | RecordCard) -> None:
        if before:
            self._counts[before.project] -= before.version
        self._counts[after.project] += after.version

    def _merged_history(self, item_id: str, arrived: list[LoggedEvent]) -> list[LoggedEvent]:
        history = _in_order([*self._state.history(item_id), *arrived])
        self._state.histories.set(item_id, history := with_undone_blanked(history))
        return history

    def _task(self, task_id: str, arrived: list[LoggedEvent]) -> None:
        state = self._state
        is_known = task_id in state.histories
        if not is_known and len(arrived) == 1 and type(create := arrived[0].event) is TaskCreate:
            # Most tasks of a large board were only ever created, and need no more than their card.
            if create.status is not TaskStatus.IN_PROGRESS:
                state.histories.set(task_id, arrived)
                self._store_card(None, create.card(arrived[0]), [create.num], create.other_names)
                return
        before = state.task(task_id) if is_known else None
        task, last = self._folded.get(task_id, (None, None))
        history = _in_order(arrived)
        undoes = any(isinstance(logged.event, Undo) for logged in history)
        if task and last and last < history[0].order and not undoes:
            state.histories.extend(task_id, history)
            extend_task(task, history)
        elif (task := fold_task(history := self._merged_history(task_id, history))) is None:
            return
        if is_known:
            self._folded[task_id] = task, history[-1].order
        self._store_card(before, task.card(), task.nums, task.aliases)
        if before or task.work or task.answers:
            state.task_work.keep(task_id, task.work)
            state.rival_answers.keep(task_id, task.rival_answers())

    def _store_card(
        self, before: TaskCard | None, card: TaskCard, nums: Iterable[int], aliases: Iterable[str]
    ) -> None:
        state, members, task_id = self._state, self._members, card.id
        self._recount(before, card)
        here, other = state.open_cards, state.closed_cards
        if card.status is TaskStatus.DONE:
            here, other = other, here
        here.set(task_id, card)
        if before is None or task_id not in state.unsorted:
            state.unsorted.set(task_id, (before,) if before else ())
        if card.claims or card.status is TaskStatus.REVIEW:
            state.cards_under_way.set(task_id, card)
        elif before:
            state.cards_under_way.discard(task_id)
        if before and (before.status is TaskStatus.DONE) != (card.status is TaskStatus.DONE):
            other.discard(task_id)
        for name in (*map(str, nums), *map(str.lower, aliases)):
            members[state.names][name][task_id] = True
        if before and before.parent and before.parent != card.parent:
            members[state.children][before.parent][task_id] = False
        if card.parent:
            members[state.children][card.parent][task_id] = True
        blockers: Collection[str] = card.blocked_by
        if before:
            for blocker in set(before.blocked_by).difference(blockers):
                members[state.dependants][blocker][task_id] = False
            blockers = set(blockers).difference(before.blocked_by)
        for blocker in blockers:
            members[state.dependants][blocker][task_id] = True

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
            versions = sorted([*(v for v in earlier if v.record not in histories), *arrived])
            state.origins.keep(origin, versions)
            successors = _successors(earlier)
            for version, successor in _successors(versions).items():
                if version in histories or successors[version] != successor:
                    self._store_record(histories.get(version) or state.history(version), successor)

    def _store_record(self, history: Sequence[LoggedEvent], next_of_origin: str | None) -> None:
        state = self._state
        record, variants = fold_record(history, self._contents, next_of_origin)
        card = record_card(record, variants, len(history))
        before = state.live_cards.get(card.id) or state.past_cards.get(card.id)
        self._recount(before, card)
        if before:
            self._forget_record(card.id)
        state.whole_records.set(card.id, record)
        (state.live_cards if record.live else state.past_cards).set(card.id, card)
        if card.branch and record.live:
            state.limited_cards.set(card.id, card)
        events = (logged.event for logged in history)
        may_be_in_a_ring = any(type(e) is RecordSupersede and e.existing for e in events)
        if len(record.superseded_by) > 1 or may_be_in_a_ring:
            state.forks.set(card.id, True)
        self._store_variants(record, variants)

    def _store_variants(self, record: Record, variants: Variants) -> None:
        """What may differ between checkouts, with checksums that say when it has changed."""
        state, name = self._state, record.id
        has_branch = bool(record.applicability.branch and record.live and not record.branch_ended)
        if not (variants.can_differ or has_branch):
            return
        state.variants.set(name, variants)
        checksum = crc32(f"{name} {has_branch} {state.variants.text(name)}".encode()) + 1
        state.variant_checksums.set(name, checksum)
        state.variants_checksum += checksum
        self._note_successors(name, variants, True)
        if variants.status_can_differ:
            state.unsettled.set(name, True)
        if made := [work.made for work in variants.works if work.began_off_main]:
            state.written_off_main.set(name, max(made))
        unlanded = sum(work.rests_on_code and not work.is_on_main for work in variants.works)
        if unlanded or has_branch:
            state.unlanded.set(name, unlanded)
            state.unlanded_checksum += checksum

    def _forget_record(self, name: str) -> None:
        state = self._state
        tables: list[Table[Any]] = [state.live_cards, state.past_cards, state.limited_cards]
        tables += [state.forks]
        if variants := state.variants.get(name):
            checksum = state.variant_checksums.get(name) or 0
            state.variants_checksum -= checksum
            state.unlanded_checksum -= checksum if name in state.unlanded else 0
            self._note_successors(name, variants, False)
            tables += [state.variants, state.variant_checksums, state.unlanded, state.unsettled]
            tables += [state.written_off_main]
        for table in tables:
            table.discard(name)

    def _note_successors(self, name: str, variants: Variants, has_them: bool) -> None:
        for fate in variants.fates:
            if fate.successor:
                self._members[self._state.predecessors][fate.successor][name] = has_them


def _in_order(events: list[LoggedEvent]) -> list[LoggedEvent]:
    """Each place in the log once."""
    if len(events) == 1:
        return events
    by_place = {logged.order: logged for logged in events}
    return [by_place[place] for place in sorted(by_place)]


def _successors(versions: Sequence[OriginVersion]) -> dict[str, str | None]:
    records = [version.record for version in versions]
    return dict(zip_longest(records, records[1:]))
