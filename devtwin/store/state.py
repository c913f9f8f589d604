"""The board at one set of tips, for reading. `fold` fills these tables."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from zlib import crc32

from devtwin.model.basis import Absence, Work
from devtwin.model.position import Position
from devtwin.model.project import Project
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import Comment, TaskCard, TaskWork
from devtwin.model.variants import Binding, Fate, Variants
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.log import Tips
from devtwin.store.tables import ListTable, PackedTable, SetTable, Table

if TYPE_CHECKING:
    from devtwin.model.events import LoggedEvent
    from devtwin.store.histories import Histories

T = TypeVar("T")
_NUM_SLACK = 100_000


class _Fact(Generic[T]):
    """A value in the checkpoint's manifest. It reads as a copy, and is empty until it is set."""

    def __init__(self, kind: Callable[..., T]) -> None:
        self._kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, state: "State", owner: type) -> T:
        return self._kind(state.checkpoint.facts.get(self._name) or self._kind())

    def __set__(self, state: "State", value: T) -> None:
        state.checkpoint.facts[self._name] = value


class FolderBinding(NamedTuple):
    position: Position
    scope: str
    path: str
    project: str
    docs: tuple[str, ...]


class OriginVersion(NamedTuple):
    position: Position
    record: str


class State:
    tips: _Fact[Tips] = _Fact(dict)
    format_version = _Fact(int)
    clock = _Fact(int)
    #: Apart, since a gap in the shared clocks would betray a private write.
    private_clock = _Fact(int)
    entry_count = _Fact(int)
    #: How many local writes the remote is not known to have.
    unshared = _Fact(int)
    #: The path and blob of each entry that may yet become readable; how many lack only blobs.
    waiting: _Fact[list[list[str]]] = _Fact(list)
    unfetched = _Fact(int)
    #: The highest number that a task has, and how many numbers have been given out.
    top_num = _Fact(int)
    num_count = _Fact(int)
    #: The ids that are bound in several scopes; see `scopes`.
    clashes: _Fact[dict[str, list[list[str]]]] = _Fact(dict)
    #: One actor to the tips before each of the latest writes, while all are theirs and made here.
    own_writes: _Fact[dict[str, list[list[str]]]] = _Fact(dict)
    #: The sums of `variant_checksums`, over all records and over those in `unlanded`.
    variants_checksum = _Fact(int)
    unlanded_checksum = _Fact(int)

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._records: dict[str, Record] = {}
        # What a brief loads whole is in few pages; what is looked up one by one is in many.
        self.open_cards = Table(checkpoint, "open", 512, TaskCard)
        self.closed_cards = Table(checkpoint, "closed", 256, TaskCard)
        #: Copies of those with a claim or in review, for a write to look over cheaply.
        self.cards_under_way = Table(checkpoint, "under-way", 4, TaskCard)
        #: Tasks that have changed since `lanes` sorted them, to the card they had then, if any.
        self.unsorted = ListTable(checkpoint, "unsorted", 1, TaskCard)
        #: A finished task to where its work is, until that is logged as merged.
        self.task_work = Table(checkpoint, "task-work", 64, TaskWork)
        #: A question to its answers, while several stand that differ.
        self.rival_answers = ListTable(checkpoint, "answers", 1, Comment)
        self.live_cards = Table(checkpoint, "live", 64, RecordCard)
        #: Copies of those that are limited to a branch.
        self.limited_cards = Table(checkpoint, "limited", 1, RecordCard)
        self.past_cards = Table(checkpoint, "past", 32, RecordCard)
        self.whole_records = PackedTable(checkpoint, "record", 512, Record)
        #: A project's id to each event that bound it.
        self.folders = ListTable(checkpoint, "folder", 1, FolderBinding)
        #: A task's number, or an id from the tool it was imported from, to task ids.
        self.names = SetTable(checkpoint, "name", 128)
        #: The few numbers that several tasks have, apart so that showing a ref loads one page.
        self.shared_nums = SetTable(checkpoint, "shared", 1)
        self.children = SetTable(checkpoint, "child", 32)
        #: A task to the tasks that name it as a blocker.
        self.dependants = SetTable(checkpoint, "dependant", 32)
        #: A tie to the imported items that have had it, and may since have lost it.
        self.tied = SetTable(checkpoint, "tied", 8)
        #: An origin key to the records that have it, in the order of the log.
        self.origins = ListTable(checkpoint, "origin", 32, OriginVersion)
        #: Records that were superseded more than once, or by one that was already there.
        self.forks = Table(checkpoint, "fork", 1, bool)
        #: A checksum of each record's `variants`, and the records that it has ever replaced.
        self.variant_checksums = Table(checkpoint, "variant-sum", 32, int)
        self.predecessors = SetTable(checkpoint, "predecessor", 4)
        #: Records that wait to hear of a branch, to how many of their writes are off the main line.
        self.unlanded = Table(checkpoint, "unlanded", 1, int)
        #: When a record was last written to off the main line, in seconds since 1970.
        self.written_off_main = Table(checkpoint, "off", 4, int)
        #: Records whose status may differ between checkouts.
        self.unsettled = Table(checkpoint, "unsettled", 1, bool)
        #: What may differ between checkouts, of the records in which anything may.
        self.variants = PackedTable(checkpoint, "variant", 128, Variants)
        #: A project's id to the number of its events.
        self.event_counts = Table(checkpoint, "count", 1, int)
        #: The paths that tombstones name, and the records that stay in this clone.
        self.erased = Table(checkpoint, "erased", 16, bool)
        self.private_ids = Table(checkpoint, "private", 1, bool)
        #: The hash of a large content, to the events that name it.
        self.uses = ListTable(checkpoint, "use", 32, Position)
        #: A file of the log to what is wrong with it.
        self.problems = Table(checkpoint, "problem", 1, str)

    @cached_property
    def histories(self) -> "Histories":
        from devtwin.store.histories import Histories

        return Histories(self.checkpoint)

    def has_only_writes_of(self, actor: str, since: Iterable[str]) -> bool:
        """Whether it is known, without a look at the log, that nothing is news to that actor."""
        return sorted(set(since)) in self.own_writes.get(actor, ())

    @property
    def highest_num(self) -> int:
        # No honest number exceeds the count of them, and an absurd one must not drag up the rest.
        return self.top_num if self.top_num <= self.num_count + _NUM_SLACK else self.num_count

    @cached_property
    def projects(self) -> list[Project]:
        """Bindings of one folder in one scope are one project, named by the first.

        An id that is bound again, to another folder, has moved there.
        """
        projects = []
        in_order = sorted(chain.from_iterable(self.folders.values()))
        folder_now = {(each.scope, each.project): each.path for each in in_order}
        bindings = [each for each in in_order if folder_now[each.scope, each.project] == each.path]
        place = attrgetter("scope", "path")
        for (scope, path), group in groupby(sorted(bindings, key=place), key=place):
            same = list(group)
            docs = tuple(sorted({doc for each in same for doc in each.docs}))
            names = frozenset(each.project for each in same)
            # What a scope was called while its id clashed, in an export of that scope alone.
            names |= {
                name
                for each in same
                if (name := f"{scope}.{each.project}") in self.event_counts
                and name not in self.folders
            }
            projects.append(Project(same[0].project, scope, path, docs, names))
        return projects

    @cached_property
    def open_tasks(self) -> list[TaskCard]:
        return self.open_cards.values()

    @cached_property
    def closed_tasks(self) -> list[TaskCard]:
        return self.closed_cards.values()

    @cached_property
    def live_records(self) -> list[RecordCard]:
        return self.live_cards.values()

    @cached_property
    def limited_records(self) -> list[RecordCard]:
        """The live ones that are limited to a branch."""
        return self.limited_cards.values()

    def live_checksum(self, *more: object) -> int | None:
        """The same for as long as `live_records` and `more` are. None within a write."""
        checksum = self.live_cards.checksum()
        return None if checksum is None else crc32(b"%a" % (more,), checksum)

    @cached_property
    def past_records(self) -> list[RecordCard]:
        return self.past_cards.values()

    @cached_property
    def pending_records(self) -> list[RecordCard]:
        """Those of `past_records` that only wait for their code. See `arrival.checkout`."""
        return []

    @cached_property
    def absences(self) -> list[Absence]:
        """The writes to records that have not arrived."""
        return []

    def absent(self, record_id: str) -> Sequence[Absence]:
        return ()

    def has_outlived_its_branch(self, card: RecordCard) -> bool:
        return False

    @property
    def stored(self) -> "State":
        """The board where every write has arrived, which is the same in every checkout."""
        return self

    def works(self, record_id: str) -> Sequence[Work]:
        variants = self.variants.get(record_id)
        return variants.works if variants else ()

    def bindings_near(self, record_id: str) -> list[Binding]:
        """A record's own, and those of the records just before and after it."""
        variants = self.variants.get(record_id)
        heirs = [fate.successor or "" for fate in variants.fates] if variants else []
        record = self.stored.record(record_id)
        earlier = [*self.predecessors[record_id], *(record.supersedes if record else ())]
        found: list[Binding] = []
        for each in dict.fromkeys([record_id, *heirs, *earlier]):
            if variants := self.variants.get(each):
                found += variants.bindings
            elif record := self.whole_records.get(each):
                found.append(Binding(hash=record.record_hash[7:], sources=record.sources))
        return found

    def fates(self, record_id: str) -> list[Fate]:
        """What has taken a record out."""
        variants = self.variants.get(record_id)
        return variants.in_effect(()) if variants else []

    def task(self, task_id: str) -> TaskCard | None:
        return self.open_cards.get(task_id) or self.closed_cards.get(task_id)

    def is_open(self, task_id: str) -> bool:
        return task_id in self.open_cards

    def ref(self, card: TaskCard) -> str:
        every = self.shared_nums[str(card.num)]
        # They are sorted, so the ids that begin most like this one stand beside it.
        place = bisect_left(every, card.id)
        sharing = [other for other in every[max(place - 1, 0) : place + 2] if other != card.id]
        if not sharing:
            return f"#{card.num}"
        end = 8
        while any(other[:end] == card.id[:end] for other in sharing):
            end += 1
        return f"#{card.num}-{card.id[4:end]}"

    def typed_ref(self, card: TaskCard) -> str:
        """A ref for a command line, where `#` would start a comment."""
        return self.ref(card)[1:]

    def record(self, record_id: str) -> Record | None:
        if record_id not in self._records and (record := self.whole_records.get(record_id)):
            self._records[record_id] = record
        return self._records.get(record_id)

    def history(self, item_id: str) -> "Sequence[LoggedEvent]":
        """The events of one task or record, in order."""
        return self.histories.get(item_id)
