"""A task's fields as typed. `project:`, `status:` and `priority:` tags are those fields too."""

from collections.abc import Sequence
from typing import NamedTuple

from devtwin.model.errors import invalid
from devtwin.model.text import one_line
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus, one_of

_WORDS = {"status": TaskStatus, "priority": Priority}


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
