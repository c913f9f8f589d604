"""The board as it is in one checkout: each record with the writes that have arrived there."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import evolve

from devtwin.evidence.arrival.cache import ArrivalCache
from devtwin.model.basis import UNSEEN_SECONDS, Absence
from devtwin.model.project import Project, with_folders
from devtwin.model.record import Pending, Record, RecordCard
from devtwin.model.variants import Binding, Fate, Variants
from devtwin.model.vocabulary import RecordStatus, Word
from devtwin.store.state import State
from devtwin.store.tables import ListTable, Table

if TYPE_CHECKING:
    from devtwin.evidence.arrival.history import History

#: From a record's id to its writes that have not arrived.
_Absent = Callable[[str], Sequence[Absence]]


class _Shelf(Word):
    """Among which records one stands in a checkout."""

    LIVE = "live"
    PAST = "past"
    PENDING = "pending"


class Checkout(State):
    """Tasks are the same everywhere, so git is asked nothing until a record is."""

    def __init__(
        self, stored: State, cache: Callable[[], ArrivalCache], matches: Callable[[Record], bool]
    ) -> None:
        self._stored, self._open_cache, self._matches = stored, cache, matches
        self._resolved: dict[str, Record] = {}
        self._absent: dict[str, list[Absence]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stored, name)

    @property
    def stored(self) -> State:
        return self._stored

    @cached_property
    def projects(self) -> list[Project]:
        return self._stored.projects

    @cached_property
    def cache(self) -> ArrivalCache:
        return self._open_cache()

    def absent(self, record_id: str) -> Sequence[Absence]:
        if record_id not in self._absent:
            has_variants = record_id in self.variant_checksums
            at_head = self.cache.absent(self._stored, record_id) if has_variants else ()
            self._absent[record_id] = [each for each in at_head if not self._is_on_disk(each)]
        return self._absent[record_id]

    @cached_property
    def absences(self) -> list[Absence]:
        on_disk = self._on_disk
        return [each for each in self._absent_at_head if (each.record, each.work) not in on_disk]

    @cached_property
    def _absent_at_head(self) -> list[Absence]:
        return self.cache.all_absences() if self._shelves_at_head is not None else []

    @cached_property
    def _on_disk(self) -> set[tuple[str, str]]:
        return {(each.record, each.work) for each in self._absent_at_head if self._is_on_disk(each)}

    @cached_property
    def _dirty(self) -> set[str]:
        return with_folders(self.cache.worktree.dirty)

    def _is_on_disk(self, absence: Absence) -> bool:
        """Whether uncommitted changes hold the work."""
        cache = self.cache
        if not self._dirty.isdisjoint(absence.paths):
            work = next(w for w in self.works(absence.record) if w.basis.id == absence.work)
            if self._history.is_on_disk(work):
                return True
        if absence.is_dropped:
            cache.branches.note_discarded(absence.work)
        return False

    @cached_property
    def _history(self) -> "History":
        from devtwin.evidence.arrival.history import History

        return History(self.cache.versions, self.cache.worktree.head or "", self._stored)

    def record(self, record_id: str) -> Record | None:
        if record_id in self._resolved:
            return self._resolved[record_id]
        record = self._stored.record(record_id)
        absent = self.absent(record_id)
        # Most records were only ever added, and are as the fold left them.
        if record is None or (record.live and not (absent or record.revalidated_at)):
            return record
        if (variants := self.variants.get(record_id)) is None:
            return record
        binding = _fitting(record, variants, _ids(absent), self._matches)
        record = variants.resolved(record, binding, self.fates(record_id), _ids(absent))
        if not self._exists(record_id, self.absent):
            last = absent[-1]
            waits = Pending(last.branch, last.author, last.is_on_main, last.is_dropped)
            record = evolve(record, pending=waits)
        return self._resolved.setdefault(record_id, record)

    def fates(self, record_id: str) -> list[Fate]:
        return self._fates(record_id, self.absent)

    def _fates(self, record_id: str, absent: _Absent) -> list[Fate]:
        variants = self.variants.get(record_id)
        if not (variants and variants.fates):
            return []
        return variants.in_effect(_ids(absent(record_id)), lambda i: self._exists(i, absent))

    def _exists(self, record_id: str, absent: _Absent) -> bool:
        """Whether its add has arrived, or a later write that built on it, or a successor."""
        seen, waiting = {record_id}, [record_id]
        while waiting:
            missing = _ids(absent(current := waiting.pop()))
            variants = self.variants.get(current) if missing else None
            if variants is None or variants.bindings[0].work not in missing:
                return True
            if any(w.rests_on_code and w.basis.id not in missing for w in variants.works):
                return True
            heirs = {f.successor for f in variants.fates if f.successor and f.work not in missing}
            waiting += heirs - seen
            seen |= heirs
        return False

    def _shelf(self, record_id: str, absent: _Absent) -> _Shelf | None:
        """None where that is the shelf that it has once everything has arrived."""
        record, variants = self._stored.record(record_id), self.variants.get(record_id)
        if record is None or variants is None:
            return None
        if not self._exists(record_id, absent):
            return _Shelf.PENDING if record.live else None
        here = variants.resolved(record, variants.bindings[0], self._fates(record_id, absent))
        return None if here.live == record.live else _Shelf.LIVE if here.live else _Shelf.PAST

    @cached_property
    def _shelves_at_head(self) -> Table[_Shelf] | None:
        """The records that are on another shelf at HEAD. It is kept in the cache."""
        if not self.variants_checksum:
            return None
        cache, stored = self.cache, self._stored
        touched = None if cache.is_settled(stored) else cache.settle(stored)
        shelves = Table(cache.pages, "shelf", 1, _Shelf)
        if touched is not None:
            at_head = cache.absences.__getitem__
            affected = self._with_predecessors(cache.absences, cache.absences)
            for record_id in self._with_predecessors(touched, cache.absences):
                is_moved = record_id in affected
                shelves.keep(record_id, self._shelf(record_id, at_head) if is_moved else None)
            for record_id in touched:
                self._keep_status(record_id)
            cache.pages.save()
        return shelves

    @property
    def _statuses_at_head(self) -> Table[RecordStatus]:
        """Of the records that have another at HEAD."""
        return Table(self.cache.pages, "status", 1, RecordStatus)

    def _keep_status(self, record_id: str) -> None:
        cache, statuses = self.cache, self._statuses_at_head
        statuses.discard(record_id)
        record = self._stored.record(record_id) if record_id in self.unsettled else None
        if record and (variants := self.variants.get(record_id)):
            absent, head = _ids(cache.absences[record_id]), cache.worktree.head
            binding = _fitting(
                record, variants, absent, lambda each: cache.versions.matches(head, each.sources)
            )
            if (status := variants.resolved(record, binding, (), absent).status) != record.status:
                statuses.set(record_id, status)

    def _with_predecessors(self, records: Iterable[str], absent: ListTable[Absence]) -> set[str]:
        """Those that they replace, and on through any that may itself not exist here."""
        found = set(records)
        waiting = list(found)
        while waiting:
            new = set(self.predecessors[waiting.pop()]) - found
            waiting += filter(absent.__contains__, new)
            found |= new
        return found

    @cached_property
    def _shelves(self) -> dict[str, _Shelf | None]:
        if self._shelves_at_head is None:
            return {}
        shelves: dict[str, _Shelf | None] = dict(self._shelves_at_head.items())
        on_disk = (record_id for record_id, _ in self._on_disk)
        for record_id in self._with_predecessors(on_disk, self.cache.absences):
            shelves[record_id] = self._shelf(record_id, self.absent)
        return shelves

    def _cards(self, *shelves: _Shelf) -> list[RecordCard]:
        moved = (i for i, shelf in self._shelves.items() if shelf in shelves)
        return list(filter(None, map(self._card, moved)))

    def _card(self, record_id: str) -> RecordCard | None:
        return self.live_cards.get(record_id) or self.past_cards.get(record_id)

    def _staying(self, cards: list[RecordCard]) -> list[RecordCard]:
        shelves = self._shelves
        return [card for card in cards if not shelves.get(card.id)] if shelves else cards

    @cached_property
    def live_records(self) -> list[RecordCard]:
        cards = self._staying(self._stored.live_records) + self._cards(_Shelf.LIVE)
        if not (statuses := self._statuses):
            return cards
        return [c._replace(status=statuses[c.id]) if c.id in statuses else c for c in cards]

    @cached_property
    def _statuses(self) -> dict[str, RecordStatus]:
        if not len(self.unsettled) or self._shelves_at_head is None:
            return {}
        statuses = dict(self._statuses_at_head.items())
        for card in filter(None, map(self._card, self.unsettled if self._dirty else ())):
            if any(place.path in self._dirty for place in card.places):
                statuses[card.id] = (self.record(card.id) or card).status
        return statuses

    @cached_property
    def limited_records(self) -> list[RecordCard]:
        returned = [card for card in self._cards(_Shelf.LIVE) if card.branch]
        return self._staying(self._stored.limited_records) + returned

    def live_checksum(self, *more: object) -> int | None:
        moved, statuses = sorted(self._shelves.items()), sorted(self._statuses.items())
        returned = sorted((card.id, card.version) for card in self._cards(_Shelf.LIVE))
        return self._stored.live_checksum(moved, statuses, returned, *more)

    @cached_property
    def past_records(self) -> list[RecordCard]:
        return self._staying(self._stored.past_records) + self._cards(_Shelf.PAST, _Shelf.PENDING)

    @cached_property
    def pending_records(self) -> list[RecordCard]:
        return sorted(self._cards(_Shelf.PENDING))

    @property
    def returned(self) -> list[str]:
        """Records that were retired only with their code, which HEAD has again."""
        return list(filter(self._is_only_outdated, self.undone))

    @property
    def undone(self) -> list[str]:
        """Records with a write that outdated code which HEAD has again."""
        return sorted(self.cache.returned) if self._shelves_at_head is not None else []

    def _is_only_outdated(self, record_id: str) -> bool:
        outdating = {work.basis.id for work in self.works(record_id) if work.basis.outdates}
        fates = self.fates(record_id)
        return bool(fates) and all(not f.successor and f.work in outdating for f in fates)

    def has_outlived_its_branch(self, card: RecordCard) -> bool:
        cache, branch = self.cache, card.branch
        if branch is None or branch in (cache.worktree.branch, cache.branches.main):
            return False
        if not cache.branches.tips(branch):
            age = cache.now - datetime.fromisoformat(card.created_at).timestamp()
            record = self._stored.record(card.id)
            is_old = age > UNSEEN_SECONDS and cache.branches.sees_all
            if is_old or (record and record.branch_ended):
                return True
        return cache.has_ended(branch)


def _fitting(
    record: Record, variants: Variants, absent: set[str], matches: Callable[[Record], bool]
) -> Binding:
    """The binding that matches, one that a person saw before others; else the newest."""
    candidates = variants.candidates(absent)
    if len(candidates) == 1:
        return candidates[0]
    vouched_first = sorted(candidates, key=lambda each: not each.confirmed)
    fitting = (each for each in vouched_first if matches(variants.resolved(record, each, ())))
    return next(fitting, candidates[0])


def _ids(absences: Iterable[Absence]) -> set[str]:
    return {absence.work for absence in absences}
