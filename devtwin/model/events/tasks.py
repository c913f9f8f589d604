"""What can happen to a task."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import frozen

from devtwin.model import ids, limits
from devtwin.model.checks import check_ids, check_name, require
from devtwin.model.days import is_day
from devtwin.model.errors import invalid
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.task import PLAIN_FIELDS, Comment
from devtwin.model.task_state import TaskState
from devtwin.model.times import check_stamp
from devtwin.model.vocabulary import Priority, TaskStatus


@frozen(kw_only=True)
class TaskEvent(Event):
    def check_id(self) -> None:
        check_ids(ids.TASK, self.id)

    @abstractmethod
    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        """Its effect, which may depend on nothing but the task's earlier events."""


@frozen(kw_only=True)
class _SetsFields(TaskEvent):
    """The fields that a task can do without. In an edit, an empty one clears."""

    assignee: str | None = None
    parent: str | None = None
    defer: str | None = None
    due: str | None = None

    def check_optional_fields(self) -> None:
        if self.assignee:
            limits.check_names("assignee", [self.assignee])
        if self.parent:
            check_ids(ids.TASK, self.parent)
        for day in filter(None, (self.defer, self.due)):
            require(is_day(day), "day", day)

    def plain_fields(self) -> dict[str, Any]:
        given = ((name, getattr(self, name)) for name in PLAIN_FIELDS)
        return {name: value or None for name, value in given if value is not None}


@frozen(kw_only=True)
class TaskCreate(_SetsFields):
    type = "task.create"
    num: int
    project: str
    title: str
    body: str = ""
    status: TaskStatus = TaskStatus.READY
    priority: Priority = Priority.NORMAL
    tags: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    #: Ids that it had in the tool it came from.
    aliases: tuple[str, ...] = ()
    updated_at: str | None = None

    def check(self) -> None:
        require(0 < self.num < 2**53, "task number", self.num)
        _check_task_fields(self)
        limits.check_names("tag", self.tags)
        limits.check_names("alias", self.aliases)
        check_ids("tsk_", *self.blocked_by)
        if self.updated_at is not None:
            check_stamp(self.updated_at)

    def words(self) -> list[str]:
        return ["created"]

    def begin(self, logged: LoggedEvent) -> TaskState:
        return TaskState(
            id=self.id,
            num=self.num,
            plain=dict.fromkeys(PLAIN_FIELDS) | self.plain_fields(),
            body=self.body,
            status=self.status,
            assignee=self.assignee or None,
            tags=set(self.tags),
            blocked_by=set(self.blocked_by),
            author=logged.author,
            created_at=logged.when,
            updated_at=self.updated_at or logged.when,
        )

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        # A second creation is another clone importing the same item. It must not undo the edits
        # made since the first, but its number still leads here.
        task.aliases.update(alias for alias in self.aliases if not alias.isdecimal())
        task.nums.add(self.num)


@frozen(kw_only=True)
class TaskEdit(_SetsFields):
    """Sets the fields that it names."""

    type = "task.edit"
    project: str | None = None
    title: str | None = None
    body: str | None = None
    status: TaskStatus | None = None
    priority: Priority | None = None
    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    add_blockers: tuple[str, ...] = ()
    remove_blockers: tuple[str, ...] = ()

    def check(self) -> None:
        _check_task_fields(self)
        limits.check_names("tag", self.add_tags + self.remove_tags)
        check_ids("tsk_", *self.add_blockers, *self.remove_blockers)

    def words(self) -> list[str]:
        fields = (*PLAIN_FIELDS, "body", "assignee")
        words = [field for field in fields if getattr(self, field) is not None]
        if self.status:
            words.append("closed" if self.status == TaskStatus.DONE else "status")
        words += ["tags"] if self.add_tags or self.remove_tags else []
        return words + (["dependencies"] if self.add_blockers or self.remove_blockers else [])

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        task.plain |= self.plain_fields()
        if self.body is not None:
            task.body = self.body
        if self.assignee is not None:
            task.assignee, task.finished_by = self.assignee or None, None
        task.tags = task.tags.difference(self.remove_tags).union(self.add_tags)
        task.blocked_by = task.blocked_by.difference(self.remove_blockers).union(self.add_blockers)
        if self.status is not None:
            task.status = self.status
            if self.status not in (TaskStatus.REVIEW, TaskStatus.DONE):
                task.finished_by = None
            elif task.claims:
                task.finished_by = task.claimants()[0]
            if self.status != TaskStatus.IN_PROGRESS:
                task.claims = {}


def _check_task_fields(event: TaskCreate | TaskEdit) -> None:
    if event.project is not None:
        check_name(event.project, "project id")
    if event.title is not None:
        limits.check_title(event.title)
    if event.body:
        limits.check_body(event.body)
    event.check_optional_fields()


@frozen(kw_only=True)
class TaskComment(TaskEvent):
    type = "task.comment"
    comment: str
    text: str
    answer: bool = False

    def check(self) -> None:
        check_ids("com_", self.comment)
        if not self.text.strip():
            raise invalid("the text is empty; say something")
        limits.check_body(self.text)

    def words(self) -> list[str]:
        return ["answered" if self.answer else "commented"]

    def remark(self) -> str:
        return self.text

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        comment = Comment(self.comment, logged.author, logged.when, self.text, self.answer)
        task.comments.setdefault(self.comment, comment)


@frozen(kw_only=True)
class TaskClaim(TaskEvent):
    type = "task.claim"
    #: The claimants that this claim knowingly displaces. Any other is a rival.
    takes: tuple[str, ...] = ()
    #: The remote accepted it before it counted, so it outranks a claim made offline.
    synced: bool = False

    def check(self) -> None:
        limits.check_names("claimant", self.takes)

    def words(self) -> list[str]:
        return ["claimed"]

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        # Whoever claims a closed task had not yet heard that it is closed.
        if task.status != TaskStatus.DONE:
            task.drop_claims(self.takes)
            task.claims[logged.actor] = self.synced or task.claims.get(logged.actor, False)
            task.status = TaskStatus.IN_PROGRESS


@frozen(kw_only=True)
class TaskRelease(TaskEvent):
    type = "task.release"
    claimants: tuple[str, ...]

    def check(self) -> None:
        limits.check_names("claimant", self.claimants)

    def words(self) -> list[str]:
        return ["released"]

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        if task.claims:
            task.drop_claims(self.claimants)
            if not task.claims:
                task.status = TaskStatus.READY


def fold_task(history: Sequence[LoggedEvent]) -> TaskState | None:
    """None while the event that creates the task has not arrived."""
    for first in history:
        if isinstance(first.event, TaskCreate):
            task = first.event.begin(first)
            extend_task(task, history)
            return task
    return None


def extend_task(task: TaskState, later: Iterable[LoggedEvent]) -> None:
    for logged in later:
        assert isinstance(logged.event, TaskEvent)
        task.version += 1
        task.active_at[logged.actor] = logged.time
        logged.event.apply(task, logged)
        if not isinstance(logged.event, TaskCreate):
            task.updated_at = max(task.updated_at, logged.when)
