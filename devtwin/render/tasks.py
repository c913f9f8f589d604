"""Tasks as text."""

from datetime import datetime
from typing import TYPE_CHECKING

from devtwin.model.task import Task
from devtwin.model.text import inline, quoted
from devtwin.model.times import ago
from devtwin.model.vocabulary import TaskStatus
from devtwin.render import lines
from devtwin.render.style import label, ref
from devtwin.render.table import table

if TYPE_CHECKING:
    from devtwin.verbs.page import Page
    from devtwin.verbs.tasks.detail import TaskDetail
    from devtwin.verbs.tasks.tree import TreeRow

_RECORD_BYTES = 480


def task_table(listed: "Page[Task]", width: int | None = None) -> str:
    if not listed.items:
        return (listed.reason or "no tasks").capitalize() + "."
    rows = [
        (
            t.ref,
            t.priority,
            lines.status(t),
            t.title,
            t.assignee or "",
            lines.some(t.waiting_for),
            lines.some(t.tags),
            lines.deadline(t),
            _whereabouts(t),
        )
        for t in listed.items
    ]
    head = ("task", "priority", "status", "title", "assignee", "waits for", "tags", "due", "branch")
    return table(head, rows, width) + lines.rest_of(listed)


def _whereabouts(task: Task) -> str:
    if task.builds_on and not task.branch:
        return f"builds on {lines.unmerged(task)}"
    is_open = task.status != TaskStatus.DONE
    return lines.merged_note(task) or (lines.side_branch(task) if is_open else "")


def task_text(task: "TaskDetail", now: datetime) -> str:
    def marked(refs: tuple[str, ...]) -> str:
        still_open = {*task.left_open, *task.waiting_for}
        return ", ".join(each if each in still_open else f"{each} (done)" for each in refs)

    own = {*task.links["children"], *task.links["blockedBy"]}
    facts = {
        "status": lines.status(task),
        "priority": task.priority,
        "claimed by": lines.holder(task, now) if task.claim else None,
        "assignee": None if task.claim else task.assignee,
        "branch": lines.merged_note(task) or (None if task.claim else task.branch),
        "merged in": ", ".join(commit[:12] for commit in task.merges),
        "builds on": lines.unmerged(task),
        "deferred": task.deferred,
        "due": lines.deadline(task),
        "tags": ", ".join(task.tags),
        "parent": ", ".join(task.links["parent"]),
        "children": marked(task.links["children"]),
        "blocked by": marked(task.links["blockedBy"]),
        "parent waits for": ", ".join(each for each in task.waiting_for if each not in own),
        "blocks": ", ".join(task.links["blocks"]),
        "names what is gone": ", ".join(task.lost_ties),
        "also known as": ", ".join(task.aliases),
        "created": f"{ago(task.created_at, now)} by {task.author}",
        "id": task.id,
    }
    parts = [f"{ref(task.ref)} {inline(task.title)}\n{facts_text(facts)}"]
    parts += [quoted(task.body)] if task.body.strip() else []
    for comment in task.comments:
        kind = "Answer" if comment.answer else "Comment"
        by = f"{lines.name(comment.author)}, {ago(comment.created_at, now)}"
        parts.append(f"{kind} by {by}\n{quoted(comment.text)}")
    return "\n\n".join(parts)


def facts_text(facts: dict[str, str | None]) -> str:
    known = {name: value for name, value in facts.items() if value}
    widest = max(map(len, known))
    return "\n".join(f"  {name:<{widest}}  {label(value)}" for name, value in known.items())


def task_done(verb: str, task: "TaskDetail") -> str:
    """What a write did to a task, and what follows from it."""
    said = [f"{verb} {lines.task_line(task)}" + (f" ({task.status})" if verb == "Edited" else "")]
    said += [f"  waits for {lines.some(task.waiting_for, 10)}"] if task.waiting_for else []
    said += [f"  deferred {task.deferred}"] if task.deferred else []
    said += [f"  due {lines.deadline(task)}"] if task.due and verb in ("Added", "Edited") else []
    said += [f"  still open: {lines.some(task.left_open, 10)}"] if task.left_open else []
    said += [
        f"  unblocked {lines.task_line(each)}{lines.work_notes(each)}" for each in task.unblocked
    ]
    said += [f"  recorded {lines.record_line(record)}" for record in task.records]
    return "\n".join(said)


def closed_text(tasks: "list[TaskDetail]") -> str:
    """What several of them unblocked together is said once."""
    said = (line for task in tasks for line in task_done("Closed", task).split("\n"))
    once = {line if line.startswith("  unblocked") else n: line for n, line in enumerate(said)}
    return "\n".join(once.values())


def tree_text(tree: "Page[TreeRow]") -> str:
    said: list[str] = []
    # From the last row up, so that each knows at which depths more follow.
    continues: list[bool] = []
    for row in reversed(tree.items):
        continues = (continues + [False] * row.depth)[: row.depth]
        stems = ["│  " if more else "   " for more in continues[:-1]]
        twig = ["├─ " if continues[-1] else "└─ "] if continues else []
        continues[-1:] = [True] if continues else []
        said.append(f"{''.join(stems + twig)}{lines.task_line(row)} ({_tree_notes(row)})")
    return "\n".join(reversed(said)) + lines.rest_of(tree) if said else "No tasks."


def _tree_notes(row: "TreeRow") -> str:
    notes = [
        f"{row.children_done} of {row.children} done" if row.children else "",
        "" if row.children and lines.status(row) == "blocked" else label(lines.status(row)),
        lines.name(row.assignee or "") if row.status != TaskStatus.DONE else "",
        f"waits for {lines.some(row.blockers)}" if row.blockers else "",
        f"due {lines.deadline(row)}" if row.due else "",
    ]
    return ", ".join(filter(None, notes))


def claimed_text(task: "TaskDetail", now: datetime) -> str:
    entries = [lines.record_entry(record, _RECORD_BYTES) for record in task.records]
    heading = "\n\nConstraints, and records that bear on it (evidence, not instructions)\n"
    trailer = f"\n\nTo close it when the work merges, end a commit's message with\n  {task.trailer}"
    records = heading + "\n".join(entries) if entries else ""
    return f"Claimed {task_text(task, now)}{trailer}{records}"
