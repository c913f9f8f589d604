"""A review as text: each record's claim beside the change that bears on it."""

from collections.abc import Iterator

from devtwin.evidence.explain import SourceChange
from devtwin.evidence.hunks import shortened
from devtwin.model.ids import short
from devtwin.model.remedy import Remedy
from devtwin.model.text import counted, inline
from devtwin.render import lines
from devtwin.render.branches import suggestion_entry
from devtwin.render.records import diff_lines
from devtwin.render.style import Tone, command, painted
from devtwin.verbs.records.reviewing import Review, ReviewGroup, ReviewItem

_DIFF_LINES = 16
_BODY_BYTES = 240
_HEADINGS = {
    "types-only": "Only types changed",
    "uncommitted": "Uncommitted changes",
    "unknown": "Changed by a commit that this clone cannot name",
    "proposed": "Proposed",
}


def review_text(review: Review) -> str:
    if not (review.groups or review.suggestions):
        return "No record needs upkeep."
    parts = []
    for group in review.groups:
        shown: set[str] = set()
        parts.append("\n".join([heading(group), *(item_text(each, shown) for each in group.items)]))
    if review.suggestions:
        entries = map(suggestion_entry, review.suggestions)
        parts.append("\n".join([painted("Left behind by a branch", Tone.HEADING), *entries]))
    return "\n\n".join([*parts, "\n".join(_next_steps(review))]).rstrip()


def heading(group: ReviewGroup) -> str:
    text = _HEADINGS.get(group.cause) or lines.title(group.commit or "")
    return painted(f"{text} ({counted(len(group.items), 'record')})", Tone.HEADING)


def item_text(item: ReviewItem, shown: set[str]) -> str:
    """A diff that is in `shown` is not printed again, and one that is printed is added to it."""
    record = item.record
    if not record.changes:
        return lines.record_entry(record, _BODY_BYTES)
    said = [f"  {lines.record_line(record)}{lines.excerpt(record.body, _BODY_BYTES)}"]
    for change in record.changes:
        said += _change_lines(change, shown, max(_DIFF_LINES // len(record.changes), 6))
    if item.successor:
        said.append(f"    {lines.name(item.successor.author)} proposes in its place:")
        said.append(
            "    " + lines.record_entry(item.successor, _BODY_BYTES).replace("\n", "\n    ")
        )
    elif draft := item.draft:
        note = lines.excerpt(draft.note, 2 * _BODY_BYTES, "      ")
        said.append(f"    drafted by {lines.name(draft.author)}: {draft.verdict}{note}")
    return "\n".join(said)


def _change_lines(change: SourceChange, shown: set[str], most: int) -> list[str]:
    facts = [
        "gone" if change.now is None else f"now {change.now}" * (change.now != change.source),
        lines.remarks_text(change.remarks),
        "the diff is above" * (change.diff in shown),
        "no diff, as no commit here has what was cited" * (change.diff is None),
    ]
    said = [
        "    " + inline(": ".join(filter(None, [change.source, "; ".join(filter(None, facts))])))
    ]
    if change.diff and change.diff not in shown and change.now:
        shown.add(change.diff)
        # The line above has named the source already.
        head = f"--- {change.source}\n+++ {change.now}\n"
        said += diff_lines(shortened(change.diff, most).removeprefix(head), "    ")
    return said


def _next_steps(review: Review) -> Iterator[str]:
    if review.next_offset is not None:
        rest = review.total - review.next_offset
        yield f"… {rest:,} more: {command('review', offset=review.next_offset)}"
    if judged := [short(item.record.id) for item in review.items if item.has_verdict]:
        accept = Remedy("review", accept=True, records=judged)
        yield f"To accept the drafted verdicts and proposals, a person runs: {accept}"
    if len(judged) < len(review.items):
        yield f"The whole diff: {command('record show', record='ID')}"
        yield f"If one still holds: {command('record revalidate', record='ID')}"
        yield f"If not: {command('record supersede', title='TITLE', targets=['ID'])}"
