"""The whole board as one Markdown page: what is where, the decision log, then every task."""

from collections.abc import Iterator

from devtwin.briefing.tasks import by_urgency
from devtwin.model.events.undo import was_added_in_error
from devtwin.model.ids import short
from devtwin.model.project import Project
from devtwin.model.record import Record
from devtwin.model.vocabulary import Freshness, Kind, TaskStatus
from devtwin.render import lines
from devtwin.render.markdown import escaped, fenced
from devtwin.transfer.export import exported_projects
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_tasks

_COLUMNS = {
    TaskStatus.IN_PROGRESS: "In progress",
    TaskStatus.REVIEW: "In review",
    TaskStatus.READY: "To do",
    TaskStatus.BACKLOG: "Backlog",
    TaskStatus.DONE: "Done",
}
_LINKS = {"parent": "Part of", "children": "Parts", "blockedBy": "Blocked by", "blocks": "Blocks"}


def board_markdown(session: Session, *, all_scopes: bool = False) -> str:
    state = session.state
    # The library can file tasks under a mere name.
    named = sorted(set(state.event_counts).difference(*(p.ids for p in state.projects)))
    projects = [*exported_projects(session, all_scopes), *map(Project.unbound, named)]
    return "\n".join(f"{block}\n" for project in projects for block in _project(session, project))


def _tasks_of(session: Session, project: Project) -> list[TaskDetail]:
    """Open ones by urgency, then closed ones, the latest first."""
    tasks = session.tasks(project)
    closed = sorted(tasks.closed, key=lambda card: (card.updated_at, card.num), reverse=True)
    # Tasks are looked up within a scope, and this project may be in another.
    there = Session(session.board, session.identity, clock=session.clock)
    there.project = project
    return show_tasks(there, [card.id for card in by_urgency(tasks.open) + closed])


def _records_of(session: Session, project: Project) -> Iterator[Record]:
    """The shared ones, oldest first, with those that no longer hold."""
    state, checker = session.state, session.checker(project)
    cards = sorted(state.live_records + state.past_records, key=lambda c: (c.created_at, c.id))
    shown = (c.id for c in cards if c.project in project.ids and c.id not in state.private_ids)
    for record in checker.check_all(map(state.record, shown)):
        if not (record.retired and was_added_in_error(state.history(record.id))):
            yield checker.labelled(record)


def _project(session: Session, project: Project) -> Iterator[str]:
    tasks, records = _tasks_of(session, project), list(_records_of(session, project))
    yield f"# {escaped(project.id)}"
    yield "## Board"
    if not tasks:
        yield "No tasks."
    for status, heading in _COLUMNS.items():
        if column := [task for task in tasks if task.status == status]:
            yield f"### {heading} ({len(column):,})"
            head = "| Task | Title | Priority | Assignee | Waits for |\n|---|---|---|---|---|"
            yield "\n".join([head, *map(_row, column)])

    titles = {record.id: record.title for record in records}
    decisions = [record for record in records if record.kind == Kind.DECISION]
    others = [record for record in records if record.kind != Kind.DECISION and record.live]
    for heading, listed in (("Decision log", decisions), ("Other records", others)):
        if listed:
            yield f"## {heading}"
            yield from (_record(record, titles) for record in listed)
    if tasks:
        yield "## Tasks in full"
        yield from map(_task, sorted(tasks, key=lambda task: task.num))


def _row(task: TaskDetail) -> str:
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


def _task(task: TaskDetail) -> str:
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
