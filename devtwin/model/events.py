"""What the log stores. docs/format.md publishes these shapes.

Each class checks itself when it is built, so typed input and fetched data meet the same rules.
"""

import re
from typing import ClassVar, NamedTuple

from attrs import frozen

from devtwin.model import limits
from devtwin.model.errors import invalid
from devtwin.model.record import Applicability, Source
from devtwin.model.times import check_stamp
from devtwin.model.vocabulary import KINDS, PRIORITIES, RECORD_STATUSES, TASK_STATUSES

_ID = re.compile(r"(?:tsk|rec|com)_[0-9a-f]{24}")
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NAME = re.compile(r"\w[\w.-]{0,199}")

_ESCAPING_PARTS = {"", ".", "..", ".git"}


def _require(holds: object, what: str, value: object) -> None:
    if not holds:
        raise invalid(f"{str(value)[:60]!r} is not a valid {what}")


def _check_ids(prefix: str, *ids: str) -> None:
    limits.check_names("link", ids)
    for value in ids:
        _require(value.startswith(prefix) and _ID.fullmatch(value), "id", value)


def _check_word(words: tuple[str, ...], value: str | None, what: str) -> None:
    _require(value is None or value in words, what, value)


def check_name(name: str, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise invalid(f"{name[:60]!r} is not a valid {what}; use letters, digits, '.', '_' and '-'")


def check_path(path: str) -> None:
    """A stored path is relative, stays inside the repository, and out of git's own folder."""
    parts = path.lower().split("/")
    inside = _ESCAPING_PARTS.isdisjoint(parts) and "\0" not in path
    _require(inside and len(path) <= limits.REFERENCE_CHARACTERS, "path in the repository", path)


@frozen(kw_only=True)
class Event:
    type: ClassVar[str]
    id: str
    #: An imported event keeps its original time and author, in place of its entry's.
    at: str | None = None
    by: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.at is not None:
            check_stamp(self.at)
        if self.by is not None:
            limits.check_names("author", [self.by])
        if self.type != ProjectBind.type:
            _check_ids("tsk_" if self.type.startswith("task.") else "rec_", self.id)
        self.check()

    def check(self) -> None:
        """Raise if a field of this type of event is out of bounds."""


@frozen(kw_only=True)
class ProjectBind(Event):
    type = "project.bind"
    scope: str
    path: str = ""
    docs: tuple[str, ...] = ()

    def check(self) -> None:
        check_name(self.id, "project id")
        check_name(self.scope, "scope")
        for path in filter(None, (self.path, *self.docs)):
            check_path(path)


@frozen(kw_only=True)
class TaskCreate(Event):
    type = "task.create"
    num: int
    project: str
    title: str
    body: str = ""
    status: str = "ready"
    priority: str = "normal"
    tags: tuple[str, ...] = ()
    assignee: str | None = None
    parent: str | None = None
    blocked_by: tuple[str, ...] = ()
    #: Ids that it had in the tool it came from.
    aliases: tuple[str, ...] = ()
    updated_at: str | None = None

    def check(self) -> None:
        _require(0 < self.num < 2**53, "task number", self.num)
        _check_task_fields(self)
        limits.check_names("tag", self.tags)
        limits.check_names("alias", self.aliases)
        _check_ids("tsk_", *self.blocked_by)
        if self.updated_at is not None:
            check_stamp(self.updated_at)


@frozen(kw_only=True)
class TaskEdit(Event):
    """Sets the fields that it names. An empty assignee or parent clears that field."""

    type = "task.edit"
    project: str | None = None
    title: str | None = None
    body: str | None = None
    status: str | None = None
    priority: str | None = None
    assignee: str | None = None
    parent: str | None = None
    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    add_blockers: tuple[str, ...] = ()
    remove_blockers: tuple[str, ...] = ()

    def check(self) -> None:
        _check_task_fields(self)
        limits.check_names("tag", self.add_tags + self.remove_tags)
        _check_ids("tsk_", *self.add_blockers, *self.remove_blockers)


def _check_task_fields(event: TaskCreate | TaskEdit) -> None:
    if event.project is not None:
        check_name(event.project, "project id")
    if event.title is not None:
        limits.check_title(event.title)
    if event.body:
        limits.check_body(event.body)
    if event.assignee:
        limits.check_names("assignee", [event.assignee])
    if event.parent:
        _check_ids("tsk_", event.parent)
    _check_word(TASK_STATUSES, event.status, "status")
    _check_word(PRIORITIES, event.priority, "priority")


@frozen(kw_only=True)
class TaskComment(Event):
    type = "task.comment"
    comment: str
    text: str
    answer: bool = False

    def check(self) -> None:
        _check_ids("com_", self.comment)
        if not self.text.strip():
            raise invalid("the text is empty; say something")
        limits.check_body(self.text)


@frozen(kw_only=True)
class TaskClaim(Event):
    type = "task.claim"
    #: The claimants that this claim knowingly displaces. Any other is a rival.
    takes: tuple[str, ...] = ()
    #: The remote accepted it before it counted, so it outranks a claim made offline.
    synced: bool = False


@frozen(kw_only=True)
class TaskRelease(Event):
    type = "task.release"
    claimants: tuple[str, ...]


@frozen(kw_only=True)
class RecordAdd(Event):
    type = "record.add"
    project: str
    hash: str
    status: str
    #: Records that share an origin are versions of one thing, and the latest supersedes the rest.
    origin: str | None = None

    def check(self) -> None:
        check_name(self.project, "project id")
        _require(_HASH.fullmatch(self.hash), "hash", self.hash)
        _check_word(RECORD_STATUSES, self.status, "status")
        limits.check_names("origin", [self.origin or ""], limits.REFERENCE_CHARACTERS)


@frozen(kw_only=True)
class RecordStatus(Event):
    type = "record.status"
    status: str
    note: str | None = None

    def check(self) -> None:
        _check_word(RECORD_STATUSES, self.status, "status")
        limits.check_body(self.note or "")


@frozen(kw_only=True)
class RecordRetire(Event):
    type = "record.retire"
    note: str | None = None
    #: It turns down a proposal, and so yields to a confirmation made in another clone.
    rejects: bool = False

    def check(self) -> None:
        limits.check_body(self.note or "")


@frozen(kw_only=True)
class RecordSupersede(Event):
    type = "record.supersede"
    successor: str
    #: The successor was not made for this, so in another clone it may have been superseded in turn.
    existing: bool = False

    def check(self) -> None:
        _check_ids("rec_", self.successor)
        _require(self.successor != self.id, "successor", self.successor)


@frozen(kw_only=True)
class RecordRevalidate(Event):
    type = "record.revalidate"
    hash: str

    def check(self) -> None:
        _require(_HASH.fullmatch(self.hash), "hash", self.hash)


EVENT_TYPES: dict[str, type[Event]] = {
    kind.type: kind
    for kind in (
        ProjectBind,
        TaskCreate,
        TaskEdit,
        TaskComment,
        TaskClaim,
        TaskRelease,
        RecordAdd,
        RecordStatus,
        RecordRetire,
        RecordSupersede,
        RecordRevalidate,
    )
}


@frozen(kw_only=True)
class RecordContent:
    """The immutable blob that a record's hash names."""

    kind: str
    title: str
    body: str = ""
    sources: tuple[Source, ...] = ()
    applicability: Applicability = Applicability()
    supersedes: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        _check_word(KINDS, self.kind, "kind")
        limits.check_title(self.title)
        limits.check_body(self.body)
        _check_ids("rec_", *self.supersedes)
        limits.check_names("source", list(map(str, self.sources)), limits.REFERENCE_CHARACTERS)
        limits.check_names("branch", [self.applicability.branch or ""])
        _check_word(("project", "branch", "revision"), self.applicability.level, "level")
        for source in self.sources:
            _check_source(source)
        if (revision := self.applicability.revision) is not None:
            _require(_HASH.fullmatch(revision), "revision", revision)


def _check_source(source: Source) -> None:
    _require(source.freshness is None and source.moved_to is None, "stored source", source)
    _require((source.type in ("file", "folder")) == (source.path is not None), "source", source)
    if source.path is not None:
        check_path(source.path)
    if source.lines:
        _require(0 < source.lines[0] <= source.lines[1], "range of lines", source.lines)
    if source.fingerprint:
        marks = source.fingerprint
        _require(marks.offset >= 0 and marks.copies > 0, "source", source)
        _require(re.fullmatch("[0-9a-f]{32}", marks.digest), "digest", marks.digest)
        _require((marks.anchor is None) == (source.lines is None), "source", source)
        for twin in marks.twins or ():
            check_path(twin)
    for object_id in (source.blob, source.commit):
        _require(object_id is None or _HASH.fullmatch(object_id), "object id", object_id)


class LoggedEvent(NamedTuple):
    """An event in its place in the log. The first three fields are its order."""

    clock: int
    entry: str
    position: int
    actor: str
    time: str
    #: The bulk command that wrote it, such as `import beads`.
    via: str | None
    event: Event

    @property
    def author(self) -> str:
        return self.event.by or self.actor

    @property
    def when(self) -> str:
        return self.event.at or self.time
