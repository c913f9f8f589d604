"""The whole board as one Markdown page: what is where, the decision log, then every task."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.vocabulary import Freshness, Kind, TaskStatus
from devtwin.render import lines
from devtwin.render.markdown import escaped, fenced

if TYPE_CHECKING:
    from devtwin.transfer.export import ProjectContents
    from devtwin.verbs.tasks.detail import TaskDetail

_COLUMNS = {
    TaskStatus.IN_PROGRESS: "In progress",
    TaskStatus.REVIEW: "In review",
    TaskStatus.READY: "To do",
    TaskStatus.BACKLOG: "Backlog",
    TaskStatus.DONE: "Done",
}
_LINKS = {"parent": "Part of", "children": "Parts", "blockedBy": "Blocked by", "blocks": "Blocks"}


def board_markdown(projects: Sequence["ProjectContents"]) -> Iterator[str]:
    """The page in pieces, each of which ends its line."""
    blocks = (block for project in projects for block in _project(project))
    return (("\n" if number else "") + block + "\n" for number, block in enumerate(blocks))


def _project(contents: "ProjectContents") -> Iterator[str]:
    yield f"# {escaped(contents.project)}"
    yield "## Board"
    if not contents.tasks:
        yield "No tasks."
    for status, heading in _COLUMNS.items():
        if column := [task for task in contents.tasks if task.status == status]:
            yield f"### {heading} ({len(column):,})"
            head = "| Task | Title | Priority | Assignee | Waits for |\n|---|---|---|---|---|"
            yield "\n".join([head, *map(_row, column)])

    titles = {record.id: record.title for record in contents.records}
    decisions = [record for record in contents.records if record.kind == Kind.DECISION]
    others = [record for record in contents.records if record.kind != Kind.DECISION and record.live]
    for heading, records in (("Decision log", decisions), ("Other records", others)):
        if records:
            yield f"## {heading}"
            yield from (_record(record, titles) for record in records)
    if contents.tasks:
        yield "## Tasks in full"
        yield from map(_task, sorted(contents.tasks, key=lambda task: task.num))


def _row(task: "TaskDetail") -> str:
    cells = (task.ref, task.title, task.priority, task.assignee or "", ", ".join(task.waiting_for))
    return f"| {' | '.join(map(escaped, cells))} |"


def _entry(heading: str, facts: list[str], body: str) -> str:
    parts = [f"### {escaped(heading)}", "\n".join(f"- {escaped(fact)}" for fact in facts)]
    return "\n\n".join([*parts, fenced(body)] if body.strip() else parts)


def _record(record: Record, titles: dict[str, str]) -> str:
    labels = [record.kind, record.standing]
    labels += [record.freshness] if record.live and record.freshness != Freshness.CURRENT else []
    facts = [f"{short(record.id)}: {', '.join(labels)}; {record.created_at[:10]}, {record.author}"]
    facts += [f"Superseded by {titles.get(i, '')} ({short(i)})" for i in record.superseded_by]
    facts += [f"Cites {lines.source_line(source)}" for source in record.sources]
    facts += [f"Note: {record.note}"] if record.note else []
    return _entry(record.title, facts, record.body)


def _task(task: "TaskDetail") -> str:
    facts = [f"{task.status}, {task.priority} priority; {task.created_at[:10]}, {task.author}"]
    listed = {"Tags": task.tags, "Formerly": task.aliases}
    listed |= {label: task.links[link] for link, label in _LINKS.items()}
    facts += [f"{label}: {', '.join(names)}" for label, names in listed.items() if names]
    parts = [_entry(f"{task.ref} {task.title}", facts, task.body)]
    for comment in task.comments:
        kind = "Answer" if comment.answer else "Comment"
        parts += [f"{kind} by {escaped(comment.author)}, {comment.created_at[:10]}:"]
        parts += [fenced(comment.text)]
    return "\n\n".join(parts)
