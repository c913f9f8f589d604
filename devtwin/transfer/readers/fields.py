"""Values as other tools spell them, in devtwin's words."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar
from unicodedata import normalize

from devtwin.model.errors import invalid
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.files import Row
from devtwin.transfer.report import Report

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


@lru_cache(4096)
def _tag(label: str) -> str:
    """On the board `status:x` means the field, so such a label becomes `status/x`."""
    label = one_line(normalize("NFC", label))
    field = _FIELD_TAG.match(label)
    return f"{field[1].lower()}/{label[field.end() :]}" if field else label


def tags_of(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(_tag, labels)) - {""}))


class Values:
    """Reads one item's status, priority and dates. An odd value is noted, and fails nothing."""

    def __init__(self, place: str, report: Report) -> None:
        self.place, self._report = place, report
        #: What the item's status and priority say beyond the board's words for them.
        self.tags: list[str] = []

    def status(self, typed: str) -> TaskStatus:
        """One that is unknown is never ready."""
        if known := known_status(typed or "ready"):
            return known
        if not is_status(typed):
            self._note_unknown("status", typed, "are in the backlog")
        self.tags.append(slug(typed))
        return TaskStatus.DONE if is_abandoned(typed) else TaskStatus.BACKLOG

    def priority(self, typed: str) -> Priority:
        if known := known_priority(typed or "normal"):
            return known
        self._note_unknown("priority", typed, "are normal")
        self.tags.append(f"priority:{typed}")
        return Priority.NORMAL

    def _note_unknown(self, field: str, typed: str, fate: str) -> None:
        note = f"the {field} {typed[:40]!r} is unknown; such tasks {fate}, with it as a tag"
        self._report.note_once(self.place, note)

    def time(self, typed: str) -> str | None:
        time = time_of(typed) if typed else None
        if typed and not time and not typed.startswith("0001-"):
            self._report.notes.append(
                f"{self.place}: {typed[:40]!r} is not a date like 2027-01-31, so it was left out"
            )
        return time

    def day(self, typed: str) -> str | None:
        """The day as it was written: in UTC, a local midnight would fall on the one before."""
        time = self.time(typed)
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
    raise invalid(f"the field {key} is not text or a whole number")


def line_at(row: Row, key: str) -> str:
    if (value := row.get(key)) is None:
        return ""
    return one_line(value if type(value) is str else text_at(row, key))


def list_at(row: Row, key: str, *kinds: type) -> list[Any]:
    value = row.get(key)
    if value is None:
        return []
    if type(value) is not list or not set(map(type, value)).issubset(kinds):
        raise invalid(f"the field {key} is not a list of {'objects' if dict in kinds else 'texts'}")
    return value


def flag_at(row: Row, key: str) -> bool:
    return key in row and str(row[key]).lower() in ("true", "1", "yes")


def sections(*parts: tuple[str, str]) -> str:
    """The texts that are not blank, each under its heading if it has one."""
    return "\n\n".join(
        f"## {heading}\n\n{text}" if heading else text for heading, text in parts if text.strip()
    )
