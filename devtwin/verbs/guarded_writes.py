"""Writes by someone who looked a while ago. None undoes or endorses what they have not seen."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.task import TaskCard
from devtwin.model.text import inert, inline, unix_lines
from devtwin.model.vocabulary import TaskStatus
from devtwin.verbs.lookup import find_item
from devtwin.verbs.records.viewing import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task
from devtwin.verbs.tasks.editing import edit_task

# Lists merge item by item, so they never clash. Each has an argument that removes from it.
REMOVED_BY = {"tags": "untag", "blocked_by": "unblock"}


def task_form(task: TaskDetail) -> dict[str, str]:
    """The arguments of an edit, as the text that a form shows."""
    return {
        "title": inline(task.title),
        "body": inert(task.body),
        "status": task.status,
        "priority": task.priority,
        "assignee": inline(task.assignee or ""),
        "parent": ", ".join(task.links["parent"]),
        "tags": inline(", ".join(task.tags)),
        "blocked_by": ", ".join(task.links["blockedBy"]),
        "defer": task.defer or "",
        "due": task.due or "",
    }


def _listed(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(","))))


def revise_task(
    session: Session, task: str, seen: Mapping[str, str], typed: Mapping[str, str]
) -> TaskDetail:
    """Write the fields that were typed in, unless someone else has changed them since `seen`.

    The error's `now` holds each such field as it stands; pass that as seen to overrule it.
    """
    with session.write():
        current = show_task(session, task)
        changes: dict[str, Any] = {}
        clashes = {}
        for name, now in task_form(current).items():
            before, after = unix_lines(seen.get(name, "")), unix_lines(typed.get(name, now))
            if after == now:
                continue
            if name in REMOVED_BY:
                old, new = _listed(before), _listed(after)
                changes[name] = [each for each in new if each not in old]
                changes[REMOVED_BY[name]] = [each for each in old if each not in new]
            elif now == before:
                changes[name] = after
            else:
                clashes[name] = now
        if clashes:
            fields = " and ".join(clashes).replace("body", "description")
            raise _outdated(f"the {fields} of {current.ref} changed", now=clashes)
        if any(value != [] for value in changes.values()):
            edit_task(session, current.id, **changes)
    return show_task(session, current.id)


def checksum(item: TaskDetail | RecordDetail) -> str:
    """Stands for all that a reader judges an item by, the diff of a record's evidence included."""
    facts: tuple[object, ...]
    if isinstance(item, TaskDetail):
        comments = [comment.id for comment in item.comments]
        facts = (item.title, item.body, item.status, item.assignee, comments)
    else:
        evidence = [(change.now, change.diff) for change in item.changes]
        facts = (item.record_hash, item.standing, item.note, evidence)
    return ids.sha256(ascii(facts).encode())[:16]


def show_item(session: Session, item: str) -> TaskDetail | RecordDetail:
    found = find_item(session, item)
    return (show_task if isinstance(found, TaskCard) else show_record)(session, found.id)


@contextmanager
def unchanged(session: Session, item: str, seen: str) -> Iterator[TaskDetail | RecordDetail]:
    """A write that happens only if the task or record still has the checksum that was seen."""
    with session.write():
        found = show_item(session, item)
        if checksum(found) != seen:
            raise _task_changed(found) if isinstance(found, TaskDetail) else _record_changed(found)
        yield found


def _task_changed(task: TaskDetail) -> DevtwinError:
    now, last = {"checksum": checksum(task)}, task.comments[-1] if task.comments else None
    if last and last.answer and task.status == TaskStatus.DONE:
        what = f"{task.ref} was answered by {last.author}"
        return _outdated(what, now=now, shown={"answer": last.text})
    shown = {"title": task.title, "body": task.body, "last comment": last.text if last else ""}
    what = f"{task.ref} {'was closed' if task.status == TaskStatus.DONE else 'changed'}"
    return _outdated(what, now=now, shown={name: text for name, text in shown.items() if text})


def _record_changed(record: RecordDetail) -> DevtwinError:
    fate = "or what it cites changed" if record.live else f"was {record.standing}"
    return _outdated(
        f"{ids.short(record.id)} {fate}",
        now={"checksum": checksum(record)} if record.live else {},
        shown={"status": record.status, "note": record.note} if record.note else {},
    )


def _outdated(what: str, **details: Any) -> DevtwinError:
    return DevtwinError(Code.OUTDATED, f"{what} in the meantime, so nothing was saved", **details)
