"""What an import reports."""

from collections import Counter
from typing import TYPE_CHECKING

from devtwin.model.text import counted, inline

if TYPE_CHECKING:
    from devtwin.transfer.report import Imported, ItemOutcome

_MOST_CHANGES = 20
_MOST_FAULTS = 100
_MOST_NAMES = 5


def imported_text(done: "Imported") -> str:
    items = done.items
    skipped: dict[str, list[ItemOutcome]] = {}
    for item in items:
        if item.outcome == "skipped":
            skipped.setdefault(item.reason or "", []).append(item)
    skips = [
        f"{len(each):,} {reason}: {', '.join(map(_name, each[:_MOST_NAMES]))}"
        + ", …" * (len(each) > _MOST_NAMES)
        for reason, each in skipped.items()
    ]
    updates = [f"{item.name}: {item.reason}" for item in items if item.outcome == "updated"]
    links = [
        f"{each.place}: {each.name} {each.relation} {each.target}" for each in done.broken_links
    ]
    failures = [
        f"{item.place}: {f'{item.name}: ' if item.name else ''}{item.reason}"
        for item in items
        if item.outcome == "failed"
    ]
    said = [
        _summary(done),
        *_section("Updated", updates, _MOST_CHANGES),
        *_section("Skipped", skips, _MOST_FAULTS),
        *_section("Links that lead nowhere, and were left out", links, _MOST_FAULTS),
        *_section("Notes", done.notes, _MOST_FAULTS),
        *_section("Failed (fix these and import again)", failures, _MOST_FAULTS),
    ]
    return "\n\n".join(said)


def _name(item: "ItemOutcome") -> str:
    return item.name or item.place


def _summary(done: "Imported") -> str:
    outcomes = Counter(item.outcome for item in done.items)
    order = ("created", "updated", "unchanged", "skipped", "failed")
    counts = ", ".join(f"{outcomes[word]:,} {word}" for word in order if outcomes[word])
    kinds = [counted(n, noun) for n, noun in ((done.tasks, "task"), (done.records, "record")) if n]
    what = " and ".join(kinds) or "nothing"
    comments = f", with {counted(done.comments, 'new comment')}" if done.comments else ""
    verb = "Would import" if done.dry_run else "Imported"
    return f"{verb} {what} from {done.tool}{comments}: {counts or 'the source is empty'}."


def _section(heading: str, lines: list[str], most: int) -> list[str]:
    shown = [f"  {inline(line)}" for line in lines[:most]]
    shown += [f"  … {len(lines) - most:,} more: --json lists them all"] if lines[most:] else []
    return ["\n".join([heading, *shown])] if lines else []
