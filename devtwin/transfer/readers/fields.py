"""Values as other tools spell them, in devtwin's words."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar
from unicodedata import normalize

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.transfer.readers.dates import time_of

Row = Mapping[str, Any]
W = TypeVar("W")


def _by_spelling(spellings: Mapping[W, str]) -> dict[str, W]:
    return {each: word for word, listed in spellings.items() for each in listed.split()}


_STATUSES = _by_spelling(
    {
        TaskStatus.BACKLOG: "backlog",
        TaskStatus.READY: "ready todo open new notstarted pending created planned readytostart",
        TaskStatus.IN_PROGRESS: "inprogress doing wip started active hooked",
        TaskStatus.REVIEW: "review inreview needsreview codereview readyforreview",
        TaskStatus.DONE: "done closed complete completed finished resolved implemented fixed",
    }
)
_SET_ASIDE = {"blocked", "deferred", "pinned", "draft", "onhold", "icebox", "someday"}
_ABANDONED = {"wontdo", "wontfix", "cancelled", "canceled", "rejected", "duplicate", "abandoned"}
_ABANDONED |= {"superseded", "obsolete"}
_PRIORITIES = _by_spelling(
    {
        Priority.CRITICAL: "critical urgent highest blocker 0 p0",
        Priority.HIGH: "high 1 p1",
        Priority.NORMAL: "normal medium 2 p2",
        Priority.LOW: "low lowest 3 p3 4 p4",
    }
)
_FIELD_TAG = re.compile(r"(project|status|priority) *: *", re.IGNORECASE)


@lru_cache(256)
def letters(text: str) -> str:
    """`To Do`, `to-do` and `TODO` alike."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).lower())


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", re.sub("['’]", "", normalize("NFKC", text).lower())).strip("-")


def known_status(typed: str) -> TaskStatus | None:
    return _STATUSES.get(letters(typed))


def is_abandoned(typed: str) -> bool:
    return letters(typed) in _ABANDONED


def is_status(typed: str) -> bool:
    return any(letters(typed) in words for words in (_STATUSES, _ABANDONED, _SET_ASIDE))


def known_priority(typed: str) -> Priority | None:
    return _PRIORITIES.get(letters(typed))


def tags_of(labels: Iterable[str]) -> tuple[str, ...]:
    """On the board `status:x` means the field, so such a label becomes `status/x`."""
    tags = set()
    for label in filter(None, (one_line(normalize("NFC", each)) for each in labels)):
        field = _FIELD_TAG.match(label)
        tags.add(f"{field[1].lower()}/{label[field.end() :]}" if field else label)
    return tuple(sorted(tags))


class Values:
    """Reads statuses, priorities and dates. One that makes no sense is noted, and costs no item."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._unknown: set[tuple[str, str]] = set()

    def status(self, place: str, typed: str) -> tuple[TaskStatus, list[str]]:
        """The status, and a tag for what it leaves unsaid. One that is unknown is never ready."""
        word = letters(typed) if typed else "ready"
        if word in _STATUSES:
            return _STATUSES[word], []
        if not is_status(typed):
            self._note(place, "status", typed, "are in the backlog")
        return TaskStatus.DONE if word in _ABANDONED else TaskStatus.BACKLOG, [slug(typed)]

    def priority(self, place: str, typed: str) -> tuple[Priority, list[str]]:
        if known := known_priority(typed or "normal"):
            return known, []
        self._note(place, "priority", typed, "are normal")
        return Priority.NORMAL, [f"priority:{typed}"]

    def _note(self, place: str, field: str, typed: str, fate: str) -> None:
        if (field, typed) not in self._unknown:
            self._unknown.add((field, typed))
            unknown = f"the {field} {typed[:40]!r} is unknown"
            self._notes.append(f"{place}: {unknown}; such tasks {fate}, with it as a tag")

    def time(self, place: str, typed: str) -> str | None:
        time = time_of(typed)
        if typed and not time and not typed.startswith("0001-"):
            self._notes.append(
                f"{place}: {typed[:40]!r} is not a date like 2027-01-31, so it was left out"
            )
        return time

    def day(self, place: str, typed: str) -> str | None:
        """The day as it was written: in UTC, a local midnight would fall on the one before."""
        time = self.time(place, typed)
        return time and (typed if re.match(r"\d{4}-\d\d-\d\d", typed) else time)[:10]


def text_at(row: Row, key: str) -> str:
    """A field that holds text or a whole number. Null and absent are empty."""
    value = row.get(key)
    if type(value) is str:
        return (unix_lines(value) if "\r" in value else value).strip("\n")
    if value is None:
        return ""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    raise _misshapen(key, "text or a whole number")


def line_at(row: Row, key: str) -> str:
    if (value := row.get(key)) is None:
        return ""
    return one_line(value if type(value) is str else text_at(row, key))


def list_at(row: Row, key: str, *kinds: type) -> list[Any]:
    value = row.get(key)
    if value is None:
        return []
    if type(value) is not list or not all(type(each) in kinds for each in value):
        raise _misshapen(key, "a list of objects" if dict in kinds else "a list of texts")
    return value


def flag_at(row: Row, key: str) -> bool:
    value = row.get(key)
    return value is not None and str(value).lower() in ("true", "1", "yes")


def _misshapen(key: str, shape: str) -> DevtwinError:
    return invalid(f"the field {key} is not {shape}")


def sections(*parts: tuple[str, str]) -> str:
    """The texts that are not blank, each under its heading if it has one."""
    return "\n\n".join(
        f"## {heading}\n\n{text}" if heading else text for heading, text in parts if text.strip()
    )
