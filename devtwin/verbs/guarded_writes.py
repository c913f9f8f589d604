"""Writes by someone who looked a while ago. None undoes or endorses what they have not seen."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.text import inert, inline, unix_lines
from devtwin.model.vocabulary import TaskStatus
from devtwin.verbs.records.viewing import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import questions
from devtwin.verbs.tasks.detail import TaskDetail, show_task
from devtwin.verbs.tasks.editing import edit_task

# Lists merge item by item, so they never clash. Each has its option to add and to remove.
_LISTS = {"tags": ("tags", "untag"), "blockers": ("blocked_by", "unblock")}


def task_form(task: TaskDetail) -> dict[str, str]:
    """The fields that can be revised, as the text that a form shows."""
    return {
        "title": inline(task.title),
        "body": inert(task.body),
        "status": task.status,
        "priority": task.priority,
        "assignee": inline(task.assignee or ""),
        "parent": ", ".join(task.links["parent"]),
        "tags": inline(", ".join(task.tags)),
        "blockers": ", ".join(task.links["blockedBy"]),
    }


def listed(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(","))))


def revise_task(
    session: Session, task: str, seen: Mapping[str, str], typed: Mapping[str, str]
) -> TaskDetail:
    """Write the fields where `typed` differs from `seen`, unless someone else has changed them.

    The error's `now` holds each such field as it stands; pass that as seen to overrule it.
    """
    with session.write():
        current = show_task(session, task)
        changes: dict[str, Any] = {}
        clashes = {}
        for name, now in task_form(current).items():
            if name not in typed:
                continue
            before, after = unix_lines(seen.get(name, "")), unix_lines(typed[name])
            if after in (before, now):
                continue
            if name in _LISTS:
                (add, remove), old, new = _LISTS[name], listed(before), listed(after)
                changes[add] = [each for each in new if each not in old]
                changes[remove] = [each for each in old if each not in new]
            elif now == before:
                changes[name] = after
            else:
                clashes[name] = now
        if clashes:
            fields = " and ".join(clashes).replace("body", "description")
            message = f"the {fields} of {current.ref} changed in the meantime, so nothing was saved"
            raise DevtwinError(Code.OUTDATED, message, now=clashes)
        if any(value != [] for value in changes.values()):
            edit_task(session, current.id, **changes)
    return show_task(session, current.id)


def answer(
    session: Session, task: str, text: str, *, seen_status: str, decision: bool
) -> TaskDetail:
    """A person's answer, so a decision made of it is confirmed."""
    with session.write():
        question = show_task(session, task)
        if question.status == TaskStatus.DONE and seen_status != "done":
            given = [comment for comment in question.comments if comment.answer]
            fate = f"answered by {given[-1].author}" if given else "closed"
            raise DevtwinError(
                Code.OUTDATED,
                f"{question.ref} was {fate} in the meantime, so nothing was saved",
                now={"status": "done"},
                shown={"answer": given[-1].text} if given else {},
            )
        return questions.answer(session, question.id, text, decision=decision, confirm=True)


@contextmanager
def same_holder(session: Session, task: str, holder: str) -> Iterator[None]:
    """A write that happens only if the task has not changed hands."""
    with session.write():
        found = show_task(session, task)
        if inline(found.assignee or "") != holder:
            message = f"{found.ref} changed hands in the meantime, so nothing was saved"
            raise DevtwinError(Code.OUTDATED, message)
        yield


def record_mark(record: RecordDetail) -> str:
    """Stands for all that a reader judges a record by, the diff of its evidence included."""
    evidence = [(change.now, change.diff) for change in record.changes]
    facts = (record.record_hash, record.status, record.note, record.live, evidence)
    return ids.sha256(ascii(facts).encode())[:16]


@contextmanager
def unchanged_record(session: Session, record: str, mark: str) -> Iterator[RecordDetail]:
    """A write that happens only if the record still has that mark."""
    with session.write():
        found = show_record(session, record)
        if (now := record_mark(found)) != mark:
            fate = "or what it cites changed" if found.live else "was superseded or retired"
            raise DevtwinError(
                Code.OUTDATED,
                f"{ids.short(found.id)} {fate} in the meantime, so nothing was saved",
                now={"mark": now} if found.live else {},
                shown={"status": found.status, "note": found.note} if found.note else {},
            )
        yield found
