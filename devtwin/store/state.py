"""The board at one set of tips, for reading. `fold` fills these tables."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import attrs

from devtwin.model.project import Project
from devtwin.model.record import Applicability, Fingerprint, Record, RecordCard, Source
from devtwin.model.task import TaskCard
from devtwin.store.checkpoint import Checkpoint, Table
from devtwin.store.log import Tips

if TYPE_CHECKING:
    from devtwin.model.events import LoggedEvent

_NUM_SLACK = 100_000


class State:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.facts = checkpoint.facts
        self._records: dict[str, Record] = {}
        # What a brief loads whole is in few pages; what is looked up one by one is in many.
        self.open_cards = Table(checkpoint, "open", 32)
        self.closed_cards = Table(checkpoint, "closed", 256)
        self.live_cards = Table(checkpoint, "live", 16)
        self.past_cards = Table(checkpoint, "past", 32)
        self.whole_records = Table(checkpoint, "record", 256)
        self.histories = Table(checkpoint, "history", 1024)
        #: A task's number, or an id from the tool it was imported from, to task ids.
        self.names = Table(checkpoint, "name", 128)
        #: The few numbers that several tasks have, apart so that showing a ref loads one page.
        self.shared_nums = Table(checkpoint, "shared", 1)
        self.children = Table(checkpoint, "child", 32)
        #: A task to the tasks that name it as a blocker.
        self.dependants = Table(checkpoint, "dependant", 32)
        #: An origin key to the ids of the records that have it, each with its place in the log.
        self.origins = Table(checkpoint, "origin", 32)
        #: Records that were superseded more than once, or by one that was already there.
        self.forks = Table(checkpoint, "fork", 1)
        #: A project's id to the number of its events.
        self.event_counts = Table(checkpoint, "count", 1)
        #: A file of the log to what is wrong with it.
        self.problems = Table(checkpoint, "problem", 1)

    @property
    def tips(self) -> Tips:
        return dict(self.facts.get("tips", {}))

    @property
    def clock(self) -> int:
        return int(self.facts.get("clock", 0))

    @property
    def highest_num(self) -> int:
        highest, minted = int(self.facts.get("num", 0)), int(self.facts.get("nums", 0))
        # No honest number exceeds the count of them, and an absurd one must not drag up the rest.
        return highest if highest <= minted + _NUM_SLACK else minted

    @property
    def format_version(self) -> int:
        return int(self.facts.get("format", 0))

    @property
    def unshared(self) -> int:
        """How many local writes the remote is not known to have."""
        return int(self.facts.get("unshared", 0))

    @property
    def unfetched(self) -> int:
        """How many entries wait for blobs that this clone lacks."""
        return int(self.facts.get("unfetched", 0))

    @cached_property
    def projects(self) -> list[Project]:
        """Bindings of one folder in one scope are one project, named by the first.

        An id that is bound again, to another folder, has moved there.
        """
        projects = []
        in_order = self.facts.get("bindings", [])
        folder_now = {(scope, name): path for _, scope, path, name, _ in in_order}
        bindings = [b for b in in_order if folder_now[b[1], b[3]] == b[2]]
        bindings.sort(key=lambda b: (b[1], b[2]))
        for (scope, path), group in groupby(bindings, key=lambda b: (b[1], b[2])):
            same = list(group)
            docs = tuple(sorted({doc for binding in same for doc in binding[4]}))
            projects.append(Project(same[0][3], scope, path, docs, frozenset(b[3] for b in same)))
        return projects

    @cached_property
    def open_tasks(self) -> list[TaskCard]:
        return [tuple.__new__(TaskCard, row) for row in self.open_cards.all().values()]

    @cached_property
    def closed_tasks(self) -> list[TaskCard]:
        return [tuple.__new__(TaskCard, row) for row in self.closed_cards.all().values()]

    @cached_property
    def live_records(self) -> list[RecordCard]:
        return [tuple.__new__(RecordCard, row) for row in self.live_cards.all().values()]

    @cached_property
    def past_records(self) -> list[RecordCard]:
        return [tuple.__new__(RecordCard, row) for row in self.past_cards.all().values()]

    def contents(self) -> str:
        """Everything that the fold computed, in a form that can be compared."""
        tables = {name: t.all() for name, t in vars(self).items() if isinstance(t, Table)}
        return json.dumps([self.facts, tables], sort_keys=True)

    def task(self, task_id: str) -> TaskCard | None:
        row = self.open_cards.get(task_id) or self.closed_cards.get(task_id)
        return TaskCard._make(row) if row else None

    def is_open(self, task_id: str) -> bool:
        return self.open_cards.get(task_id) is not None

    def ref(self, card: TaskCard) -> str:
        sharing = [other for other in self.shared_nums.get(str(card.num), ()) if other != card.id]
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
        if record_id not in self._records and (row := self.whole_records.get(record_id)):
            self._records[record_id] = _record(row)
        return self._records.get(record_id)

    def history(self, item_id: str) -> "list[LoggedEvent]":
        """The events of one task or record, in order."""
        from devtwin.model.codec import own_event
        from devtwin.model.events import LoggedEvent

        rows = self.histories.get(item_id, [])
        return [LoggedEvent._make([*row[:-1], own_event(row[-1])]) for row in rows]


def record_row(record: Record) -> Any:
    return attrs.astuple(record)


# A brief reads a dozen records, and loading cattrs to do that would add a fifth to its time.
def _record(row: Sequence[Any]) -> Record:
    sources, applicability, author, created_at, supersedes, superseded_by = row[7:13]
    fields: list[Any] = [
        *row[:7],
        tuple(map(_source, sources)),
        Applicability(*applicability),
        author,
        created_at,
        tuple(supersedes),
        tuple(superseded_by),
        *row[13:],
    ]
    return Record(*fields)


def _source(row: Sequence[Any]) -> Source:
    kind, path, ref, lines, symbol, blob, commit, marks = row[:8]
    if marks:
        fields: list[Any] = [*marks[:-1], None if marks[-1] is None else tuple(marks[-1])]
        marks = Fingerprint(*fields)
    return Source(kind, path, ref, lines and tuple(lines), symbol, blob, commit, marks)
