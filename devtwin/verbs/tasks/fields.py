"""A task's fields as typed. `project:`, `status:` and `priority:` tags are those fields too."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

from devtwin.model.days import parse_day
from devtwin.model.errors import invalid
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus, one_of
from devtwin.verbs.lookup import find_task
from devtwin.verbs.session import Session

_WORDS = {"status": TaskStatus, "priority": Priority}


class Fields(TypedDict, total=False):
    """What `task add` and `task edit` both take. `none` clears one that a task can do without."""

    body: str | None
    priority: str | None
    status: str | None
    tags: Sequence[str]
    assignee: str | None
    blocked_by: Sequence[str | int]
    parent: str | int | None
    project: str | None
    defer: str | None
    due: str | None


_OPTIONAL: dict[str, Callable[[Session, str], str]] = {
    "assignee": lambda session, typed: session.actor.spelled_out(typed),
    "parent": lambda session, typed: find_task(session, typed).id,
    "defer": lambda session, typed: parse_day(typed, session.clock()),
    "due": lambda session, typed: parse_day(typed, session.clock()),
}


def stored_fields(session: Session, typed: Fields) -> dict[str, Any]:
    """Those that were given, as events hold them."""
    if unknown := typed.keys() - Fields.__annotations__.keys():
        raise TypeError(f"a task has no field {min(unknown)!r}")
    stored: dict[str, Any] = task_fields(
        split_at_commas(typed.get("tags", ())),
        project=typed.get("project"),
        status=typed.get("status"),
        priority=typed.get("priority"),
    )._asdict()
    stored["project"] = stored["project"] and session.named_project(stored["project"]).id
    stored["body"] = (body := typed.get("body")) and unix_lines(body)
    stored["blocked_by"] = task_ids(session, typed.get("blocked_by", ()))
    for name, parse in _OPTIONAL.items():
        if (value := typed.get(name)) is not None:
            text = one_line(str(value))
            stored[name] = "" if text.lower() in ("", "none") else parse(session, text)
    return {name: value for name, value in stored.items() if value is not None}


def task_ids(session: Session, typed: Sequence[str | int]) -> tuple[str, ...]:
    if isinstance(typed, str):
        raise invalid("tasks must be a list, not one text")
    names = (name for each in typed for name in str(each).split(","))
    return tuple(dict.fromkeys(find_task(session, name).id for name in names))


class TaskFields(NamedTuple):
    tags: tuple[str, ...]
    project: str | None
    status: TaskStatus | None
    priority: Priority | None


def split_at_commas(tags: Sequence[str]) -> Sequence[str]:
    """For tags to add. An imported tag may hold a comma, so those to find or remove stay whole."""
    return tags if isinstance(tags, str) else [part for each in tags for part in each.split(",")]


def task_fields(tags: Sequence[str], **fields: str | None) -> TaskFields:
    if isinstance(tags, str):
        raise invalid("tags must be a list, not one text")
    plain_tags = []
    found: dict[str, str] = {}
    given = [(name, value) for name, value in fields.items() if value is not None]
    for tag in filter(None, map(one_line, tags)):
        name, colon, rest = tag.partition(":")
        if colon and name.lower() in ("project", *_WORDS):
            given.append((name.lower(), rest.strip()))
        else:
            plain_tags.append(QUESTION_TAG if tag.lower() == QUESTION_TAG else tag)
    for name, typed in given:
        value = one_of(_WORDS[name], typed, name) if name in _WORDS else typed
        if found.setdefault(name, value) != value:
            raise invalid(f"the {name} is given as both {found[name]} and {value}; keep one")
    return TaskFields(
        tuple(dict.fromkeys(plain_tags)),
        found.get("project"),
        TaskStatus(found["status"]) if "status" in found else None,
        Priority(found["priority"]) if "priority" in found else None,
    )
