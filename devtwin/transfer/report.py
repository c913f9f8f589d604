"""What an import did with every item of its source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import TypeVar

from devtwin.model.errors import DevtwinError
from devtwin.model.ids import TASK
from devtwin.model.text import counted, inline
from devtwin.model.values import frozen

T = TypeVar("T")
#: Told what is under way, how much of it is done, and of how much if that is known.
Progress = Callable[[str, int, int | None], None]

_MOST_CHANGES = 20
_MOST_FAULTS = 100
_MOST_NAMES = 5


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    #: Left out on purpose.
    SKIPPED = "skipped"
    FAILED = "failed"


@frozen
class ItemOutcome:
    outcome: Outcome
    #: Its file and line, and its id there.
    place: str
    name: str | None
    #: Its id on the board.
    id: str | None
    #: Why it was skipped or failed, or what was updated.
    reason: str | None


@frozen
class BrokenLink:
    place: str
    name: str
    #: Such as `is blocked by`.
    relation: str
    target: str


@frozen(kw_only=True)
class Imported:
    tool: str
    dry_run: bool
    #: The five counts add up to the number of items.
    created: int
    updated: int
    unchanged: int
    skipped: int
    failed: int
    #: Of the items that are now on the board.
    tasks: int
    records: int
    #: Those that this run added.
    comments: int
    items: list[ItemOutcome]
    broken_links: list[BrokenLink]
    notes: list[str]


class Report:
    """Filled in while the source is read, and then while the board is written."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.items: list[ItemOutcome] = []
        self.links: list[BrokenLink] = []
        self.notes: list[str] = []
        self.comments = 0
        self._noted: set[str] = set()

    def watched(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.progress(stage, done, len(items))
            yield item

    def note_once(self, place: str, note: str) -> None:
        if note not in self._noted:
            self._noted.add(note)
            self.notes.append(f"{place}: {note}")

    def skip(self, place: str, name: str | None, reason: str) -> None:
        self.items.append(ItemOutcome(Outcome.SKIPPED, place, name or None, None, reason))

    def fail(self, place: str, name: str | None, error: DevtwinError) -> None:
        name = name[:80] if name else None
        self.items.append(ItemOutcome(Outcome.FAILED, place, name, None, error.message))

    def kept(self, place: str, name: str, item_id: str, *, new: bool, changes: list[str]) -> None:
        outcome = Outcome.CREATED if new else Outcome.UPDATED if changes else Outcome.UNCHANGED
        reason = None if new else ", ".join(dict.fromkeys(changes)) or None
        self.items.append(ItemOutcome(outcome, place, name, item_id, reason))

    @property
    def has_failures(self) -> bool:
        return any(item.outcome == Outcome.FAILED for item in self.items)

    def finished(self, tool: str, dry_run: bool) -> Imported:
        counts = Counter(item.outcome for item in self.items)
        are_tasks = Counter(item.id.startswith(TASK) for item in self.items if item.id)
        return Imported(
            tool=tool,
            dry_run=dry_run,
            tasks=are_tasks[True],
            records=are_tasks[False],
            comments=self.comments,
            items=sorted(self.items, key=_in_source_order),
            broken_links=sorted(self.links, key=_in_source_order),
            notes=self.notes,
            **{outcome.value: counts[outcome] for outcome in Outcome},
        )


def _in_source_order(item: ItemOutcome | BrokenLink) -> tuple[str, int, str]:
    file, _, line = item.place.rpartition(":")
    return (file, len(line), line) if line.isdecimal() else (item.place, 0, "")


def imported_text(done: Imported) -> str:
    by_outcome = {each: [item for item in done.items if item.outcome == each] for each in Outcome}
    counts = ", ".join(f"{len(items):,} {word}" for word, items in by_outcome.items() if items)
    kinds = [counted(n, noun) for n, noun in ((done.tasks, "task"), (done.records, "record")) if n]
    what = f"{' and '.join(kinds) or 'nothing'} from {done.tool}"
    what += f", with {counted(done.comments, 'new comment')}" if done.comments else ""
    verb = "Would import" if done.dry_run else "Imported"

    skipped: dict[str | None, list[str]] = {}
    for item in by_outcome[Outcome.SKIPPED]:
        skipped.setdefault(item.reason, []).append(item.name or item.place)
    skips = [
        f"{len(names):,} {reason}: {', '.join(names[:_MOST_NAMES])}"
        + ", …" * (len(names) > _MOST_NAMES)
        for reason, names in skipped.items()
    ]
    updates = [f"{item.name}: {item.reason}" for item in by_outcome[Outcome.UPDATED]]
    links = [f"{n.place}: {n.name} {n.relation} {n.target}" for n in done.broken_links]
    failed = by_outcome[Outcome.FAILED]
    failures = [": ".join(filter(None, (item.place, item.name, item.reason))) for item in failed]
    return (
        f"{verb} {what}: {counts or 'the source is empty'}."
        + _section("Updated", updates, _MOST_CHANGES)
        + _section("Skipped", skips)
        + _section("Links that lead nowhere, and were left out", links)
        + _section("Notes", done.notes)
        + _section("Failed (fix these and import again)", failures)
    )


def _section(heading: str, lines: list[str], most: int = _MOST_FAULTS) -> str:
    shown = [f"  {inline(line)}" for line in lines[:most]]
    shown += [f"  … {len(lines) - most:,} more: --json lists them all"] if lines[most:] else []
    return "\n".join([f"\n\n{heading}", *shown]) if lines else ""
