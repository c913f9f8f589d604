"""What an import did with every item of its source."""

from collections import Counter

from devtwin.model.ids import TASK
from devtwin.model.values import frozen
from devtwin.transfer.readers.items import Found, LooseLink, Skip


@frozen
class ItemOutcome:
    #: `created`, `updated`, `unchanged`, `skipped` (on purpose) or `failed`.
    outcome: str
    #: Its file and line, and its id there.
    place: str
    name: str | None
    #: Its id on the board.
    id: str | None = None
    #: Why it was skipped or failed, or what was updated.
    reason: str | None = None


@frozen
class BrokenLink:
    place: str
    name: str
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
    def __init__(self, found: Found) -> None:
        self.items: list[ItemOutcome] = []
        self.links: list[LooseLink] = list(found.loose_links)
        self.notes = list(found.notes)
        self.comments = 0
        for skip in found.skipped:
            self.skip(skip)

    def skip(self, skip: Skip) -> None:
        outcome = "failed" if skip.failed else "skipped"
        self.items.append(ItemOutcome(outcome, skip.place, skip.name, None, skip.reason))

    def kept(self, place: str, name: str, item_id: str, *, new: bool, changes: list[str]) -> None:
        outcome = "created" if new else "updated" if changes else "unchanged"
        reason = None if new else ", ".join(dict.fromkeys(changes)) or None
        self.items.append(ItemOutcome(outcome, place, name, item_id, reason))

    def finished(self, tool: str, dry_run: bool) -> Imported:
        counts = Counter(item.outcome for item in self.items)
        are_tasks = Counter(item.id.startswith(TASK) for item in self.items if item.id)
        return Imported(
            tool=tool,
            dry_run=dry_run,
            created=counts["created"],
            updated=counts["updated"],
            unchanged=counts["unchanged"],
            skipped=counts["skipped"],
            failed=counts["failed"],
            tasks=are_tasks[True],
            records=are_tasks[False],
            comments=self.comments,
            items=sorted(self.items, key=_in_source_order),
            broken_links=[BrokenLink(*link) for link in sorted(self.links, key=_in_source_order)],
            notes=self.notes,
        )


def _in_source_order(item: ItemOutcome | LooseLink) -> tuple[str, int, str]:
    file, _, line = item.place.rpartition(":")
    return (file, len(line), line) if line.isdecimal() else (item.place, 0, "")
