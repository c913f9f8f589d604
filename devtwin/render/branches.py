"""What branches have done to records, and left to do, as text."""

from typing import TYPE_CHECKING

from devtwin.briefing.pending import Elsewhere, where
from devtwin.model.ids import short
from devtwin.model.record import Pending, Record
from devtwin.model.text import inline
from devtwin.render import lines
from devtwin.render.style import ref, spelled

if TYPE_CHECKING:
    from devtwin.briefing.suggestions import Suggestion
    from devtwin.verbs.records.staleness import BranchWrite


def pending_place(pending: Pending) -> str:
    return lines.name(where(pending.branch, pending.on_main))


def pending_text(pending: Pending) -> str:
    fate = "which never merged" if pending.abandoned else "which is not here"
    return f"code from {pending_place(pending)} ({lines.name(pending.author)}), {fate}"


def pending_line(record: Record) -> str:
    assert record.pending
    subject = f"{ref(short(record.id))} {lines.title(record.title)}"
    return f"{subject}: waits for {pending_text(record.pending)}"


def elsewhere_line(each: Elsewhere) -> str:
    heir = f" with {short(each.successor)}" if each.successor else ""
    return (
        f"On {lines.name(each.branch)}, {lines.name(each.author)} {each.action} "
        f"{short(each.record)}{heir}, for code that is not here."
    )


def suggestion_entry(suggestion: "Suggestion", _: int = 0) -> str:
    remedies = ", or ".join(map(spelled, suggestion.remedies))
    subject = f"{ref(short(suggestion.id))} {lines.title(suggestion.title)}"
    return f"  {subject}\n    {inline(suggestion.reason)}: {remedies}"


def write_text(write: "BranchWrite") -> str:
    heir = f" with {short(write.successor)}" if write.successor else ""
    return f"{write.action}{heir} by {lines.name(write.author)}"


def write_entry(write: "BranchWrite", _: int = 0) -> str:
    return f"  {lines.record_line(write.record)}: {write_text(write)}"
