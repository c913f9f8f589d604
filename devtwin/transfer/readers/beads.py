"""beads: the JSON Lines that `bd export` writes."""

import re
import shlex

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.limits import TITLE_CHARACTERS
from devtwin.model.text import clip
from devtwin.model.vocabulary import Kind, TaskStatus
from devtwin.transfer.readers import fields
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.discovery import BEADS_EXPORT, beads_file
from devtwin.transfer.readers.fields import Values, flag_at, line_at, list_at, text_at
from devtwin.transfer.readers.files import MIB, Row, SourcePath, json_rows
from devtwin.transfer.readers.items import CommentItem, Found, Link, RecordItem, TaskItem
from devtwin.transfer.report import Report

_LINE_BYTES = 16 * MIB
_BLOCKING = ("blocks", "conditional-blocks", "waits-for")
#: What beads keeps for its own machinery, and never offers as work.
_NOT_WORK = ("gate", "merge-request", "molecule", "message", "agent", "role", "rig")
_HELD_BY = {"pinned": "pinned", "is_template": "template"}
_DOTTED = re.compile(r"(.+)\.\d+")
_TEXTS = {
    "description": "",
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "notes": "Notes",
    "close_reason": "Close reason",
}
_DETAILS = {
    "external_ref": "External reference",
    "spec_id": "Specification",
    "estimated_minutes": "Estimated minutes",
}


def read(source: SourcePath, report: Report) -> Found:
    file = beads_file(source) if source.is_folder else source
    if file is None:
        name = shlex.quote((source / "issues.jsonl").name)
        raise invalid(
            f"{source.name} holds no export of beads, whose database only `bd` can read",
            remedy=f"{BEADS_EXPORT} {name} && devtwin import beads {name}",
        )
    found = Found()
    for place, row in json_rows(file, "beads", _LINE_BYTES, _is_from_beads, report):
        try:
            _read_row(found, place, row, report)
        except DevtwinError as error:
            report.fail(place, str(row.get("id") or ""), error)
    _drop_older_copies(found, report)
    _hold_children(found.tasks)
    return found


def _is_from_beads(row: Row) -> bool:
    is_issue = "id" in row and ("title" in row or "status" in row) and "number" not in row
    return is_issue or row.get("_type") == "memory"


def _read_row(found: Found, place: str, row: Row, report: Report) -> None:
    kind, old_id = line_at(row, "_type") or "issue", line_at(row, "id")
    if kind == "memory":
        found.records.append(_memory(place, row))
    elif kind != "issue" or ("_schema" in row and not old_id):
        report.skip(place, old_id, "neither an issue nor a memory")
    elif not old_id:
        raise invalid("it has no id")
    elif line_at(row, "status").lower() == "tombstone" or time_of(line_at(row, "deleted_at")):
        created_at = time_of(line_at(row, "created_at"))
        alias, title = _alias(old_id), line_at(row, "title")
        found.deleted.append(TaskItem(place, alias.lower(), (alias,), title, created_at=created_at))
    elif flag_at(row, "ephemeral") or flag_at(row, "wisp"):
        report.skip(place, old_id, "ephemeral")
    else:
        found.tasks.append(_task(old_id, row, Values(place, report)))


def _memory(place: str, row: Row) -> RecordItem:
    key, value = line_at(row, "key"), text_at(row, "value")
    if not key or not value.strip():
        raise invalid("a memory needs a key and a value")
    title = clip(key, TITLE_CHARACTERS)
    return RecordItem(place=place, name=key, key=key, kind=Kind.FACT, title=title, body=value)


def _alias(old_id: str) -> str:
    """Digits alone would be taken for the task's number."""
    return f"bd-{old_id}" if old_id.isdecimal() else old_id


def _link(old_id: str) -> Link:
    return Link(old_id, _alias(old_id).lower())


def _task(old_id: str, row: Row, values: Values) -> TaskItem:
    status, kind = values.status(line_at(row, "status")), line_at(row, "issue_type")
    priority = values.priority(line_at(row, "priority"))
    tags = [*map(str, list_at(row, "labels", str, int)), *values.tags]
    held = [tag for key, tag in _HELD_BY.items() if flag_at(row, key)]
    if status == TaskStatus.READY and (held or kind in _NOT_WORK):
        status, tags = TaskStatus.BACKLOG, tags + held
    if kind not in ("", "task"):
        tags.append(f"type:{kind}")

    parent, blockers, others = _edges(old_id, row)
    details = [f"- {label}: {line_at(row, key)}" for key, label in _DETAILS.items() if row.get(key)]
    details += [f"- {relation}: {target}" for relation, target in others]
    texts = [(heading, text_at(row, key)) for key, heading in _TEXTS.items() if key in row]
    comments = (
        CommentItem(text, line_at(each, "author") or None, values.time(text_at(each, "created_at")))
        for each in list_at(row, "comments", dict)
        if (text := text_at(each, "text")).strip()
    )
    alias = _alias(old_id)
    return TaskItem(
        values.place,
        alias.lower(),
        (alias,),
        line_at(row, "title"),
        body=fields.sections(*texts, ("Details", "\n".join(details))),
        status=status,
        priority=priority,
        tags=fields.tags_of(tags),
        assignee=line_at(row, "assignee") or None,
        author=line_at(row, "created_by") or line_at(row, "owner") or None,
        created_at=values.time(text_at(row, "created_at")),
        updated_at=values.time(text_at(row, "updated_at") or text_at(row, "closed_at")),
        defer=values.day(line_at(row, "defer_until")),
        due=values.day(line_at(row, "due_at")),
        parent=_link(parent) if parent else None,
        blocked_by=tuple(map(_link, blockers)),
        mentions=tuple(_link(target) for _, target in others),
        comments=tuple(comments),
    )


def _hold_children(tasks: list[TaskItem]) -> None:
    """The board passes on a parent's blockers and deferral date, but not its being set aside."""
    children: dict[str, list[int]] = {}
    held: list[tuple[str, str]] = []
    for position, task in enumerate(tasks):
        if task.parent:
            children.setdefault(task.parent.key, []).append(position)
        if task.status == TaskStatus.BACKLOG:
            held += [(task.key, tag) for tag in ("deferred", "blocked") if tag in task.tags]
    while held:
        key, tag = held.pop()
        for position in children.pop(key, ()):
            if (child := tasks[position]).status == TaskStatus.READY:
                tags = fields.tags_of([*child.tags, f"parent-{tag}"])
                tasks[position] = child._replace(status=TaskStatus.BACKLOG, tags=tags)
            held.append((child.key, tag))


def _edges(old_id: str, row: Row) -> tuple[str, list[str], list[tuple[str, str]]]:
    """The parent, the blockers, and each other link with its relation."""
    parent, blockers, others = "", [], []
    for edge in list_at(row, "dependencies", dict):
        kind, target = line_at(edge, "type") or "blocks", line_at(edge, "depends_on_id")
        if not target:
            raise invalid("one of its dependencies has no depends_on_id")
        if kind in _BLOCKING:
            blockers.append(target)
        elif kind == "parent-child" and parent in ("", target):
            parent = target
        else:
            # beads draws this edge from the old issue to the new one.
            relation = {"supersedes": "superseded by", "parent-child": "also part of"}.get(kind)
            others.append(((relation or kind.replace("-", " ")).capitalize(), target))
    dotted = _DOTTED.fullmatch(old_id)
    return parent or line_at(row, "parent") or (dotted[1] if dotted else ""), blockers, others


def _drop_older_copies(found: Found, report: Report) -> None:
    """A merge can leave an issue in the file twice. Two issues that only share an id both stay."""
    newest: dict[tuple[str, str], TaskItem] = {}
    first: dict[str, TaskItem] = {}
    for task in found.tasks:
        earliest = first.setdefault(task.key, task)
        same = task.title == earliest.title or task.created_at == earliest.created_at
        identity = (task.key, "" if same else task.title)
        if (kept := newest.setdefault(identity, task)) is not task:
            older, newest[identity] = sorted((kept, task), key=lambda each: each.updated_at or "")
            report.skip(older.place, older.name, "older copy of another line")
    memories = {memory.key: memory for memory in found.records}
    for memory in found.records:
        if memories[memory.key] is not memory:
            report.skip(memory.place, memory.name, "older copy of another line")
    found.tasks, found.records = list(newest.values()), list(memories.values())
