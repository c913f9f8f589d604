"""One line for a task, a record or a change, wherever it is listed."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.source import Remark, Source
from devtwin.model.task import Task
from devtwin.model.text import clip, inline, quoted
from devtwin.model.times import ago
from devtwin.model.vocabulary import (
    QUESTION_TAG,
    Did,
    Freshness,
    Priority,
    RecordStatus,
    TaskStatus,
)
from devtwin.render.style import Tone, command, label, painted, ref
from devtwin.store.log import FROM_GIT

if TYPE_CHECKING:
    from devtwin.briefing.news import Change
    from devtwin.verbs.page import Page

_TITLE_BYTES = 240
_NAME_BYTES = 80
#: The words of a change that are not verbs already.
VERBS = {"priority": "re-prioritised", "title": "retitled", "body": "edited"} | {
    word: f"{word} changed" for word in ("tags", "dependencies", "parent", "project")
}
VERBS |= {"defer": "rescheduled", "due": "due date changed"}
_MOST_TEXTS = 3
_BY_ID = ("commit", "record", "task")


def title(text: str) -> str:
    return clip(inline(text), _TITLE_BYTES)


def name(text: str) -> str:
    return clip(inline(text), _NAME_BYTES)


def some(names: Sequence[str], most: int = 3) -> str:
    rest = len(names) - most
    return ", ".join(map(name, names[:most])) + (f" and {rest:,} more" if rest > 0 else "")


def excerpt(text: str | None, size: int, indent: str = "    ") -> str:
    """Stored text as a quotation on the lines below, or nothing."""
    kept = "\n".join(line for line in (text or "")[: 4 * size].split("\n") if line.strip())
    return "\n" + painted(quoted(clip(kept, size), indent + "> "), Tone.QUOTE) if kept else ""


def task_line(task: Task) -> str:
    urgency = "" if task.priority == Priority.NORMAL else f" [{label(task.priority)}]"
    return f"{ref(task.ref)}{urgency} {title(task.title)}"


def status(task: Task) -> str:
    """With `ready` told apart from a question, a deferred task and a blocked one."""
    if task.status == TaskStatus.READY and QUESTION_TAG in task.tags:
        return "question"
    if task.status == TaskStatus.READY and (task.deferred or task.waiting_for):
        return "deferred" if task.deferred else "blocked"
    return task.status


def deadline(task: Task) -> str:
    return f"{task.due} (overdue)" if task.overdue else task.due or ""


def merged_note(task: Task) -> str:
    commit, verb = task.merged_in or task.maybe_merged_in, "has" if task.merged_in else "may have"
    return f"{name(task.branch or '')} {verb} merged in {commit[:7]}" if commit else ""


def unmerged(task: Task) -> str:
    return some([f"{each.ref} on {each.branch}" for each in task.builds_on])


def work_notes(task: Task) -> str:
    """Whether its branch has merged, and its blockers' have not, on lines of their own."""
    notes = [f"builds on work that has not merged: {unmerged(task)}"] if task.builds_on else []
    if merged_note(task):
        close = command("task close", task=task.ref[1:])
        notes.append(f"{merged_note(task)}; if that was all of it: {close}")
    return "".join(f"\n    {note}" for note in notes)


def side_branch(task: Task) -> str:
    return name(task.branch) if task.branch and task.branch not in ("main", "master") else ""


def _on_branch(task: Task) -> str:
    return side_branch(task) and f" on {side_branch(task)}"


def holder(task: Task, now: datetime, identity: str | None = None) -> str:
    """Who has the task. Given the reader's `identity`, it says "you" and how to take it."""
    who, claim = "you" if task.assignee == identity else name(task.assignee or "nobody"), task.claim
    if task.status == TaskStatus.REVIEW:
        return f"in review, from {who}{_on_branch(task)}"
    if claim is None:
        is_free = identity and not task.assignee
        return f"{who}; to take it: {command('task claim', task=task.ref[1:])}" if is_free else who
    on = _on_branch(task)
    if identity and claim.whose == "another session":
        carry_on = command("task claim", task=task.ref[1:], take=True)
        return f"another session here{on}, {ago(claim.active_at, now)}; to carry on: {carry_on}"
    who = "you" if identity and claim.whose else name(claim.holder)
    return f"{who}{on}, {ago(claim.active_at, now)}"


def labels(kind: str | None, standing: str, private: bool, freshness: str | None) -> str:
    said = [kind, standing, private and "private", freshness != Freshness.CURRENT and freshness]
    return ", ".join(label(each) for each in said if isinstance(each, str))


def record_line(record: Record) -> str:
    marks = labels(record.kind, record.standing, record.private, record.freshness)
    return f"{ref(short(record.id))} [{marks}] {title(record.title)}"


def freshness(record: Record) -> str:
    is_unchecked = record.freshness == Freshness.CURRENT and record.is_unchecked
    return "unchecked" if is_unchecked else record.freshness


def remarks_text(remarks: Sequence[Remark]) -> str:
    rest = [f"and {len(remarks) - 3} more"] if len(remarks) > 3 else []
    return "; ".join([*map(str, remarks[:3]), *rest])


def source_line(source: Source) -> str:
    moved = f", now at {source.moved_to}" if source.moved_to else ""
    stale = [source.freshness] if source.freshness not in (None, Freshness.CURRENT) else []
    remarks = [remarks_text(source.remarks)] if source.remarks else []
    state = f" ({': '.join(map(str, stale + remarks))})" if stale or remarks else ""
    shown = f"{source.type}:{short(source.ref or '')}" if source.type in _BY_ID else str(source)
    return inline(f"{shown}{moved}{state}")


def record_entry(record: Record, size: int) -> str:
    """A record for a reader with little room: its line, its sources, and the start of its body."""
    sources = [source_line(source) for source in record.sources]
    cites = f"\n    cites {clip(', '.join(sources), max(size // 2, 200))}" if sources else ""
    cites += "\n    unchecked: it cites no file" if record.is_unchecked else ""
    cites += f"\n    names what is gone: {some(record.lost_ties)}" if record.lost_ties else ""
    applies = record.applicability
    only = applies.branch or (applies.revision or "")[:12]
    is_disputed = record.status == RecordStatus.DISPUTED
    reason = f"\n    disputed: {title(record.note)}" if is_disputed and record.note else ""
    on = f" (only on {name(only)})" if only else ""
    # A passage is short and was chosen as a whole, so it is not cut.
    text = excerpt(record.passage, 1000) if record.passage else excerpt(record.body, size)
    return f"  {record_line(record)}{on}{cites}{reason}{text}"


def change_entry(change: "Change", size: int) -> str:
    task = change.task
    subject = task_line(task) if task else record_line(change.record) if change.record else ""
    words = dict(VERBS)
    if change.record and change.record.supersedes:
        replaced = some([short(each) for each in change.record.supersedes])
        words[Did.CREATED] = f"created in place of {replaced}"
    actions = [
        f"{', '.join(words.get(word) or title(word) for word in what)}"
        + (f" by {name(actor)}" if actor != FROM_GIT else "")
        for actor, what in change.what_by.items()
    ]
    whose = " (no longer yours: stop work on it)" if change.lost else " (yours)" * change.yours
    earlier = "…; " if actions[3:] else ""
    return f"  {subject}{whose}: {earlier}{'; '.join(actions[-3:])}{_remarks(change, size)}"


def _remarks(change: "Change", size: int) -> str:
    """The latest few comments or notes, and a count of the rest, since none is told again."""
    shown = change.texts[-max(1, min(_MOST_TEXTS, size // 120)) :]
    said = "".join(excerpt(text, size // len(shown)) for text in shown)
    if not (rest := len(change.texts) - len(shown)):
        return said
    if change.task:
        where = command("task show", task=change.task.ref[1:])
    else:
        where = command("log", item=short(change.record.id if change.record else ""))
    return f"\n    … {rest:,} earlier: {where}{said}"


def rest_of(listed: "Page[Any]") -> str:
    """What a page leaves out, as a last line."""
    if listed.next_offset is None:
        return ""
    rest = listed.total - listed.next_offset
    return f"\n… {rest:,} more: --offset {listed.next_offset}, or --limit 0"
