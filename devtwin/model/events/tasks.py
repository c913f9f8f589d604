"""What can happen to a task."""

import sys
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from datetime import datetime

from devtwin.model import ids, limits
from devtwin.model.actor import means
from devtwin.model.basis import Basis
from devtwin.model.checks import check_ids, check_name, require
from devtwin.model.days import is_day
from devtwin.model.errors import invalid
from devtwin.model.events.base import Event, LoggedEvent, check_ties
from devtwin.model.task import FINISHED, MOST_SKEW, PLAIN_FIELDS, Comment, Hold, TaskCard, TaskWork
from devtwin.model.task_state import TaskState
from devtwin.model.times import check_stamp
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Did, Priority, TaskStatus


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
    #: The places in the code that an imported task names.
    ties: tuple[str, ...] | None = None

    def check_optional_fields(self) -> None:
        if self.assignee:
            limits.check_names("assignee", [self.assignee])
        if self.parent:
            check_ids(ids.TASK, self.parent)
        for day in (self.defer, self.due):
            if day:
                require(is_day(day), "day", day)
        if self.ties:
            check_ties(self.ties)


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
        if self.aliases:
            limits.check_names("alias", self.aliases)
        if self.blocked_by:
            check_ids(ids.TASK, *self.blocked_by)
        if self.updated_at is not None:
            check_stamp(self.updated_at)

    def words(self) -> list[str]:
        return [Did.CREATED]

    @property
    def other_names(self) -> list[str]:
        """An alias that is a number would hide the task which has that number."""
        return [alias for alias in self.aliases if not alias.isdecimal()] if self.aliases else []

    def card(self, logged: LoggedEvent) -> TaskCard:
        """The task as it begins."""
        assignee, when = self.assignee or None, self.at or logged.time
        return TaskCard(
            id=self.id,
            num=self.num,
            project=sys.intern(self.project),
            title=self.title,
            status=self.status,
            priority=self.priority,
            tags=tuple(sorted(set(map(sys.intern, self.tags)))),
            assignee=assignee,
            parent=self.parent or None,
            blocked_by=tuple(sorted(set(self.blocked_by))) if self.blocked_by else (),
            author=self.by or logged.actor,
            created_at=when,
            updated_at=self.updated_at or when,
            claims=(),
            meant_for=assignee,
            version=1,
            defer=self.defer or None,
            due=self.due or None,
        )

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        # A second creation is another clone importing the same item. It must not undo the edits
        # made since the first, but its number still leads here.
        task.aliases.update(self.other_names)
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
    #: With a status: the one that the writer saw, and the claimants, the holder first.
    was: TaskStatus | None = None
    ends: tuple[str, ...] = ()
    #: With `review` or `done`: where the work is.
    branch: str | None = None
    basis: Basis | None = None

    def check(self) -> None:
        limits.check_names("branch", [self.branch or ""], limits.REFERENCE_CHARACTERS)
        limits.check_names("claimant", self.ends)
        _check_task_fields(self)
        limits.check_names("tag", self.add_tags + self.remove_tags)
        check_ids("tsk_", *self.add_blockers, *self.remove_blockers)

    def words(self) -> list[str]:
        fields = (*PLAIN_FIELDS, "body", "assignee")
        words = [field for field in fields if getattr(self, field) is not None]
        if self.status:
            words.append(Did.CLOSED if self.status == TaskStatus.DONE else "status")
        words += ["tags"] if self.add_tags or self.remove_tags else []
        return words + (["dependencies"] if self.add_blockers or self.remove_blockers else [])

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        for name in PLAIN_FIELDS:
            if (value := getattr(self, name)) is not None:
                task.plain[name] = value or None
        if self.body is not None:
            task.body = self.body
        if self.assignee is not None:
            task.assignee, task.finished_under = self.assignee or None, None
        task.tags.difference_update(self.remove_tags)
        task.tags.update(self.add_tags)
        task.blocked_by.difference_update(self.remove_blockers)
        task.blocked_by.update(self.add_blockers)
        if self.status is not None:
            self._move(task, self.status, logged)

    def _move(self, task: TaskState, status: TaskStatus, logged: LoggedEvent) -> None:
        claims = task.ranked_claims()
        # A writer that does not say what it saw, such as an import, ends every claim.
        ends = self.ends if self.was else [claim.name for claim in claims]
        own = [claim for claim in claims if claim.name in ends[:1]]
        doer = next(iter(own), Hold(ends[0], logged.time)) if ends else None
        if task.status in FINISHED and self.was == TaskStatus.IN_PROGRESS:
            # Someone finished it meanwhile. If both did, the second stays as a rival.
            first = task.finished_under = task.finished_under or doer
            if status in FINISHED:
                task.status = max(task.status, status, key=lambda each: each.rank)
            if status not in FINISHED or (first and first.name in ends[:1]):
                task.drop_claims(ends)
            return
        if status != TaskStatus.IN_PROGRESS:
            task.drop_claims(ends)
        if status not in FINISHED:
            task.finished_under = task.work = None
        elif self.was not in FINISHED:
            if not (self.was and self.assignee is not None):
                task.finished_under = doer or task.finished_under
            task.work = TaskWork(self.branch, self.basis) if self.branch else task.work
        task.status = TaskStatus.IN_PROGRESS if task.claims and status not in FINISHED else status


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
    #: Of an answer: the earlier ones that its writer saw. Without it, all count as seen.
    corrects: tuple[str, ...] | None = None

    def check(self) -> None:
        check_ids("com_", self.comment, *(self.corrects or ()))
        if not self.text.strip():
            raise invalid("the text is empty; say something")
        limits.check_body(self.text)

    def words(self) -> list[str]:
        return [Did.ANSWERED if self.answer else Did.COMMENTED]

    def remark(self) -> str:
        return self.text

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        comment = Comment(self.comment, logged.author, logged.when, self.text, self.answer)
        if logged.is_imported and not self.answer:
            task.add_imported(comment, self.at)
        elif task.comments.setdefault(self.comment, comment) is comment and self.answer:
            for seen in list(task.answers) if self.corrects is None else self.corrects:
                task.answers.pop(seen, None)
            task.answers[self.comment] = None


def fold_task(history: Sequence[LoggedEvent]) -> TaskState | None:
    """None while the event that creates the task has not arrived."""
    for first in history:
        if isinstance(first.event, TaskCreate):
            task = TaskState.begun(first.event.card(first), first.event.body)
            extend_task(task, history)
            return task
    return None


def extend_task(task: TaskState, later: Iterable[LoggedEvent]) -> None:
    for logged in later:
        assert isinstance(logged.event, TaskEvent)
        task.version += 1
        task.touched_at = max(task.touched_at, logged.time)
        task.claims = [_touched(claim, logged, task) for claim in task.claims]
        logged.event.apply(task, logged)
        if not isinstance(logged.event, TaskCreate):
            task.updated_at = max(task.updated_at, logged.when)


def _touched(claim: Hold, logged: LoggedEvent, task: TaskState) -> Hold:
    if not (means(claim.name, logged.actor) if claim.given else claim.name == logged.actor):
        return claim
    time = no_earlier(logged.time, task.touched_at) if claim.synced else logged.time
    return claim._replace(active_at=time)


def no_earlier(time: str, known: str) -> str:
    """An event cannot be older than one that it follows, whatever a slow clock says."""
    if time >= known:
        return time
    behind = datetime.fromisoformat(known) - datetime.fromisoformat(time)
    return known if behind < MOST_SKEW else time
