"""The brief as text. Headings start at the margin, and stored text never does."""

from collections.abc import Sized
from datetime import datetime
from typing import Any, NamedTuple

from devtwin.briefing.conflicts import Conflict
from devtwin.briefing.context import REMINDER, Caution, ContextBrief
from devtwin.briefing.digest import Digest
from devtwin.briefing.news import Change, News
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import Task
from devtwin.model.text import clip, counted, inline
from devtwin.model.times import ago
from devtwin.model.vocabulary import (
    OVERDUE,
    QUESTION_TAG,
    Freshness,
    Kind,
    RecordStatus,
    TaskStatus,
)
from devtwin.render import lines
from devtwin.render.branches import suggestion_entry
from devtwin.render.budget import Section, fit
from devtwin.render.style import Tone, command, painted, spelled
from devtwin.render.table import table

MOST_BYTES = 9000

_QUESTIONS, _READY = Remedy("task list", tags=[QUESTION_TAG]), Remedy("ready")
_WARNINGS = {
    Caution.DIRTY_WORKTREE: "the worktree has uncommitted changes",
    Caution.DETACHED_HEAD: "HEAD is detached",
    Caution.NO_COMMITS: "there are no commits yet",
    Caution.NEWER_FORMAT: "a newer devtwin wrote to this board, so upgrade before writing",
    Caution.UNFETCHED_ENTRIES: "some of the board is not in this partial clone yet",
    Caution.UNREADABLE_ENTRIES: "some of the log could not be read",
    Caution.POLICY_UNREADABLE: "an optional policy could not be read",
    Caution.PROFILE_OMITTED: "your profile did not fit",
}
_WARNING_REMEDIES = {
    Caution.UNFETCHED_ENTRIES: "sync",
    Caution.UNREADABLE_ENTRIES: "doctor",
    Caution.POLICY_UNREADABLE: "scope list",
}


class BriefText(NamedTuple):
    text: str
    #: Whether every change found room.
    in_full: bool
    #: Each heading that lacks entries, and how many.
    cut: tuple[tuple[str, int], ...] = ()
    #: Ids of the records that were chosen for the brief and found no room.
    crowded_out: tuple[str, ...] = ()


def digest_text(digest: Digest, now: datetime, most_bytes: int = MOST_BYTES) -> BriefText:
    identity = digest.identity

    def question(task: Task, _: int) -> str:
        asker = "you" if task.author == identity else lines.name(task.author)
        return f"  {lines.task_line(task)} ({asker}, {ago(task.created_at, now)})"

    def started(task: Task, _: int) -> str:
        holder = lines.holder(task, now, identity)
        return f"  {lines.task_line(task)} ({holder}){lines.work_notes(task)}"

    def ready(task: Task, _: int) -> str:
        meant_for = f" (for {lines.holder(task, now, identity)})" if task.assignee else ""
        return f"  {lines.task_line(task)}{meant_for}{lines.work_notes(task)}"

    def overdue(task: Task, _: int) -> str:
        whose = f", {lines.holder(task, now, identity)}" if task.assignee else ""
        return f"  {lines.task_line(task)} (due {task.due}{whose})"

    news = in_turn(News(digest.changed, digest.changed_records, digest.imports))
    changed = Section("Changed since you last looked", news, news_entry, Remedy("changes"))
    totals = digest.totals
    late, begun = (Remedy("task list", status=each) for each in (OVERDUE, TaskStatus.IN_PROGRESS))
    top = Section("Ready", digest.ready, ready, _READY, totals["ready"])
    none_ready = Section("Ready", [digest.why_none_ready], lambda why, _: f"  ({why})", _READY)
    sections = [
        Section("Conflicts", digest.conflicts, _conflict, Remedy("brief", json=True, peek=True)),
        changed,
        Section("Overdue", digest.overdue, overdue, late, totals["overdue"]),
        Section("Open questions", digest.questions, question, _QUESTIONS, totals["questions"]),
        Section("In progress", digest.in_progress, started, begun, totals["inProgress"]),
        top if digest.ready else none_ready,
        *_context_sections(digest),
    ]
    head = _head(digest)
    text = head + fit(sections, most_bytes - len(head.encode(errors="replace")) - 1)
    cut = tuple((each.heading, each.left_out) for each in sections if each.left_out)
    unsaid = (item for each in sections for item in each.crowded_out)
    records = tuple(item.id for item in unsaid if isinstance(item, Record))
    return BriefText(text, changed.left_out == 0, cut, records)


def _head(digest: Digest) -> str:
    context = digest.context
    warnings = [
        _WARNINGS[code] + (f" ({command(fix)})" if (fix := _WARNING_REMEDIES.get(code)) else "")
        for code in context.warnings
    ]
    if digest.may_be_behind:
        warnings.append(f"may be behind: git was not set to fetch the board ({command('sync')})")
    if digest.unshared:
        warnings.append(
            f"not synced: {counted(digest.unshared, 'write')} not yet shared ({command('sync')})"
        )
    project, reader = lines.name(digest.project), lines.name(digest.identity)
    head = f"Brief for {project}{_checkout(context)}, as {reader}"
    warnings = [f"{painted('Warning:', Tone.DOUBT)} {warning}" for warning in warnings]
    return "\n".join([head, REMINDER, *warnings, *_upkeep(digest)])


def _upkeep(digest: Digest) -> list[str]:
    """These lines stand in the head, so that they are never cut for lack of room."""
    context, stale, unchecked = digest.context, digest.totals["stale"], digest.totals["unchecked"]
    said = []
    if total := context.total:
        verb = "is" if stale < 2 else "are"
        count = f"{stale:,} {verb} stale ({command('review')})" if stale else "none is stale"
        rest = f", and {unchecked:,} unchecked" if unchecked else ""
        said.append(f"Of {counted(total, 'record')}, {count}{rest}.")
    if dead := digest.dead_in_guides:
        things = f"{counted(len(dead), 'thing')} that {'are' if dead[1:] else 'is'} gone"
        listing = command("check", guides=True)
        said.append(f"The agents' guides name {things}: {lines.some(dead)} ({listing})")
    return said


def _checkout(context: ContextBrief) -> str:
    worktree = context.worktree or {}
    branch, head = worktree.get("branch"), worktree.get("head")
    return (f" on {lines.name(branch)}" if branch else "") + (f" at {head[:7]}" if head else "")


def in_turn(news: News) -> list[Change | str]:
    """Imports, then what is the reader's own, then tasks and records by turns."""
    numbered = [*enumerate(news.changed), *enumerate(news.changed_records)]
    numbered.sort(key=lambda pair: (not (pair[1].yours or pair[1].lost), pair[0]))
    return [*news.imports, *(change for _, change in numbered)]


def news_entry(item: Change | str, size: int) -> str:
    return f"  {lines.title(item)}" if isinstance(item, str) else lines.change_entry(item, size)


def news_text(news: News, limit: int = 0) -> str:
    items = in_turn(news)
    shown = [
        news_entry(item, 2000) for item in items[: (limit and limit + len(news.imports)) or None]
    ]
    shown += [f"  … {len(items) - len(shown):,} more: --limit 0"] if items[len(shown) :] else []
    return "\n".join(["Changed since you last looked", *shown]) if shown else "Nothing new."


def _conflict(conflict: Conflict, _: int) -> str:
    return f"  {clip(inline(conflict.message), 400)}\n    settle it: {spelled(conflict.remedy)}"


def _context_sections(digest: Digest) -> list[Section]:
    context = digest.context
    sound = [
        r
        for r in digest.shown
        if r.freshness == Freshness.CURRENT and r.status != RecordStatus.DISPUTED
    ]
    doubts: list[Record | str] = [record for record in digest.shown if record not in sound]
    shown, listing = {record.id for record in digest.shown}, Remedy("record list")
    disputed = listing.with_arguments(status=RecordStatus.DISPUTED)
    for what, ids, rest in (
        ("also disputed", context.disputed_ids, disputed),
        ("open unknowns", context.unknown_ids, listing.with_arguments(kind=Kind.UNKNOWN)),
    ):
        if unseen := [short(each) for each in ids if each not in shown]:
            doubts.append(f"  {what}: {lines.some(unseen, 5)} ({spelled(rest)})")

    def doubt(item: Record | str, size: int) -> str:
        return item if isinstance(item, str) else lines.record_entry(item, size)

    def proposal(item: dict[str, str], _: int) -> str:
        return f"  {short(item['id'])} {lines.title(item['title'])}"

    left_out = context.total - len(shown)
    to_review = listing.with_arguments(status=RecordStatus.PROPOSED)
    is_any_awaited = set(context.pending_ids) - {each.id for each in context.suggestions}
    return [
        Section("Records to check before relying on them", doubts, doubt, listing),
        Section("Records", sound, lines.record_entry, listing, len(sound) + left_out),
        Section("Proposed, for a person to review", context.review, proposal, to_review),
        Section("Left behind by a branch", context.suggestions, suggestion_entry, Remedy("review")),
        Section("Pending", [context] if is_any_awaited else [], _pending, listing),
        Section("Personal settings", _personal(context), _personal_entry, Remedy("context brief")),
    ]


def _pending(context: ContextBrief, _: int) -> str:
    waiting = context.pending_by_branch
    counts = [f"{n:,} " * (len(waiting) > 1) + f"from {branch}" for branch, n in waiting.items()]
    listing = command("record list", pending=True)
    records = counted(len(context.pending_ids), "record")
    return f"  {records} about code that is not here: {lines.some(counts, 4)} ({listing})"


def _personal(context: ContextBrief) -> list[tuple[str, str]]:
    items = [(f"policy {policy['id']}", policy["text"]) for policy in context.policies]
    items += [("profile", context.profile)] if context.profile else []
    pairs = "\n".join(f"{key} = {value}" for key, value in context.preferences.items())
    return items + ([("preferences", pairs)] if pairs else [])


def _personal_entry(item: tuple[str, str], size: int) -> str:
    return f"  {lines.name(item[0])}{lines.excerpt(item[1], size)}"


def context_table(context: ContextBrief, width: int | None) -> str:
    rows = [
        (r.kind, r.standing + ", private" * r.private, r.title, r.freshness)
        for r in context.records
    ]
    counts: dict[str, Sized] = {
        "omitted": context.omitted_ids,
        "pending": context.pending_ids,
        "to review": context.review,
        "disputed": context.disputed_ids,
        "unknown": context.unknown_ids,
    }
    notes = [f"{len(items):,} {what}" for what, items in counts.items() if items]
    body = table(("kind", "status", "title", "freshness"), rows, width) or "No current records."
    summary = ", ".join([*notes, *context.warnings])
    return body + (f"\n\n{summary}" if summary else "")


def resolved_text(match: dict[str, Any]) -> str:
    return inline(f"{match['project']} (scope {match['scope']}, folder {match['path']})")
