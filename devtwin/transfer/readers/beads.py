"""beads: the JSON Lines that `bd export` writes."""

import re
import shlex

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.json_lines import not_an_object
from devtwin.model.limits import TITLE_CHARACTERS
from devtwin.model.text import clip
from devtwin.model.vocabulary import Kind, TaskStatus
from devtwin.transfer.readers import fields
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.discovery import BEADS_EXPORT, beads_file
from devtwin.transfer.readers.fields import Row, Values, flag_at, line_at, list_at, text_at
from devtwin.transfer.readers.files import MIB, SourcePath, first_fault, json_lines, wrong_kind
from devtwin.transfer.readers.items import (
    CommentItem,
    Found,
    Link,
    Progress,
    RecordItem,
    Skip,
    TaskItem,
)

_LINE_BYTES = 16 * MIB
# A file with no issue among this many lines is of another kind, however long it is.
_PATIENCE = 100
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


def read(source: SourcePath, now: str, progress: Progress) -> Found:
    file = beads_file(source) if source.is_folder else source
    if file is None:
        name = shlex.quote((source / "issues.jsonl").name)
        raise invalid(
            f"{source.name} holds no export of beads, whose database only `bd` can read",
            remedy=f"{BEADS_EXPORT} {name} && devtwin import beads {name}",
        )
    found, recognised = Found(), False
    values = Values(found.notes)
    for number, row in json_lines(file, _LINE_BYTES, progress):
        place, is_row = f"{file.name}:{number}", type(row) is dict
        recognised = recognised or (is_row and _is_from_beads(row))
        if not recognised and len(found.skipped) >= _PATIENCE:
            break
        try:
            if not is_row:
                raise not_an_object(row)
            _read_row(found, place, row, values)
        except DevtwinError as error:
            old_id = str(row.get("id") or "")[:80] if is_row else ""
            found.skipped.append(Skip(place, old_id or None, error.message, failed=True))
    if not recognised:
        what = f"an export of beads ({first_fault(found.skipped)})"
        raise wrong_kind(file, "beads", what, "`bd export` writes one")
    _drop_older_copies(found)
    _hold_children(found)
    return found


def _is_from_beads(row: Row) -> bool:
    is_issue = "id" in row and ("title" in row or "status" in row) and "number" not in row
    return is_issue or row.get("_type") == "memory"


def _read_row(found: Found, place: str, row: Row, values: Values) -> None:
    kind, old_id = line_at(row, "_type") or "issue", line_at(row, "id")
    if kind == "memory":
        found.records.append(_memory(place, row))
    elif kind != "issue" or ("_schema" in row and not old_id):
        found.skipped.append(Skip(place, old_id or None, "neither an issue nor a memory"))
    elif not old_id:
        raise invalid("it has no id")
    elif line_at(row, "status").lower() == "tombstone" or time_of(line_at(row, "deleted_at")):
        created_at = time_of(line_at(row, "created_at"))
        alias, title = _alias(old_id), line_at(row, "title")
        found.deleted.append(TaskItem(place, alias.lower(), (alias,), title, created_at=created_at))
    elif flag_at(row, "ephemeral") or flag_at(row, "wisp"):
        found.skipped.append(Skip(place, old_id, "ephemeral"))
    else:
        found.tasks.append(_task(place, old_id, row, values))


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


def _task(place: str, old_id: str, row: Row, values: Values) -> TaskItem:
    status, tags = values.status(place, line_at(row, "status"))
    priority, priority_tags = values.priority(place, line_at(row, "priority"))
    kind, defer = line_at(row, "issue_type"), values.day(place, line_at(row, "defer_until"))
    held = [tag for key, tag in _HELD_BY.items() if flag_at(row, key)]
    if status == TaskStatus.READY and (held or kind in _NOT_WORK):
        status, tags = TaskStatus.BACKLOG, held
    if kind not in ("", "task"):
        tags.append(f"type:{kind}")

    parent, blockers, others = _edges(old_id, row)
    details = [f"- {label}: {line_at(row, key)}" for key, label in _DETAILS.items() if row.get(key)]
    details += [f"- {relation}: {target}" for relation, target in others]
    texts = [(heading, text_at(row, key)) for key, heading in _TEXTS.items() if key in row]
    comments = (
        CommentItem(
            text, line_at(each, "author") or None, values.time(place, text_at(each, "created_at"))
        )
        for each in list_at(row, "comments", dict)
        if (text := text_at(each, "text")).strip()
    )
    alias = _alias(old_id)
    return TaskItem(
        place,
        alias.lower(),
        (alias,),
        line_at(row, "title"),
        body=fields.sections(*texts, ("Details", "\n".join(details))),
        status=status,
        priority=priority,
        tags=fields.tags_of([*map(str, list_at(row, "labels", str, int)), *tags, *priority_tags]),
        assignee=line_at(row, "assignee") or None,
        author=line_at(row, "created_by") or line_at(row, "owner") or None,
        created_at=values.time(place, text_at(row, "created_at")),
        updated_at=values.time(place, text_at(row, "updated_at") or text_at(row, "closed_at")),
        defer=defer,
        due=values.day(place, line_at(row, "due_at")),
        parent=_link(parent) if parent else None,
        blocked_by=tuple(map(_link, blockers)),
        mentions=tuple(_link(target) for _, target in others),
        comments=tuple(comments),
    )


def _hold_children(found: Found) -> None:
    """The board passes on a parent's blockers and deferral date, but not its being set aside."""
    children: dict[str, list[int]] = {}
    for position, task in enumerate(found.tasks):
        if task.parent:
            children.setdefault(task.parent.key, []).append(position)
    held = [
        (task.key, tag)
        for task in found.tasks
        for tag in ("deferred", "blocked")
        if task.status == TaskStatus.BACKLOG and tag in task.tags
    ]
    while held:
        key, tag = held.pop()
        for position in children.pop(key, ()):
            if (child := found.tasks[position]).status == TaskStatus.READY:
                tags = fields.tags_of([*child.tags, f"parent-{tag}"])
                found.tasks[position] = child._replace(status=TaskStatus.BACKLOG, tags=tags)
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


def _drop_older_copies(found: Found) -> None:
    """A merge can leave an issue in the file twice. Two issues that only share an id both stay."""
    newest: dict[tuple[str, str], TaskItem] = {}
    first: dict[str, TaskItem] = {}
    for task in found.tasks:
        earliest = first.setdefault(task.key, task)
        same = task.title == earliest.title or task.created_at == earliest.created_at
        identity = (task.key, "" if same else task.title)
        if (kept := newest.setdefault(identity, task)) is not task:
            older, newest[identity] = sorted((kept, task), key=lambda each: each.updated_at or "")
            found.skipped.append(Skip(older.place, older.name, "older copy of another line"))
    found.tasks = list(newest.values())
    memories = {memory.key: memory for memory in found.records}
    found.skipped += [
        Skip(each.place, each.name, "older copy of another line")
        for each in found.records
        if memories[each.key] is not each
    ]
    found.records = list(memories.values())
