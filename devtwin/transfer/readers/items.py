"""What a reader makes of another tool's files."""

from collections.abc import Callable
from typing import NamedTuple

from attrs import Factory

from devtwin.model.values import define
from devtwin.model.vocabulary import Kind, Priority, RecordStatus, TaskStatus


class Link(NamedTuple):
    #: The target as the source spells it, and its key.
    name: str
    key: str
    #: None for the source of the item that has the link.
    source: str | None = None


class CommentItem(NamedTuple):
    text: str
    author: str | None = None
    created_at: str | None = None


class TaskItem(NamedTuple):
    #: Its file and line.
    place: str
    #: Its old id in one spelling, which stays the same from one import to the next.
    key: str
    #: The old ids that will find it, the usual one first.
    aliases: tuple[str, ...]
    title: str
    body: str = ""
    status: TaskStatus = TaskStatus.READY
    priority: Priority = Priority.NORMAL
    tags: tuple[str, ...] = ()
    assignee: str | None = None
    author: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    #: Days, as YYYY-MM-DD.
    defer: str | None = None
    due: str | None = None
    parent: Link | None = None
    blocked_by: tuple[Link, ...] = ()
    #: Links that bear on no readiness. The body names them.
    mentions: tuple[Link, ...] = ()
    comments: tuple[CommentItem, ...] = ()
    #: Tells its source from others that use the same ids.
    source: str = ""
    #: The number to keep, if the board has not given it out.
    num: int | None = None
    #: Fields that this file leaves out, so that an earlier import's values stand.
    unstated: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.aliases[0]


@define(kw_only=True)
class RecordItem:
    place: str
    name: str
    key: str
    kind: Kind
    title: str
    body: str
    #: The whole document, of which the body is an excerpt.
    text: str = ""
    #: The key of the record that a link in that text leads to, if there is one.
    linked: Callable[[str], str | None] = lambda link: None
    status: RecordStatus = RecordStatus.OBSERVED
    created_at: str | None = None
    #: The file that it stands for.
    file: str | None = None
    #: Why it no longer holds, or never did.
    ended: str | None = None
    #: The keys of the records that take its place, or will if they are confirmed.
    successors: list[str] = Factory(list)


@define
class Found:
    """What a source holds, apart from what its reader has reported as skipped or failed."""

    tasks: list[TaskItem] = Factory(list)
    records: list[RecordItem] = Factory(list)
    #: Tasks that the source has deleted. They matter only if an earlier import brought them in.
    deleted: list[TaskItem] = Factory(list)
    #: The paths of templates and indexes, which an earlier import may have taken for decisions.
    not_decisions: list[str] = Factory(list)
