"""One task from its events."""

from collections.abc import Iterable

from devtwin.model.events import (
    LoggedEvent,
    TaskClaim,
    TaskComment,
    TaskCreate,
    TaskEdit,
    TaskRelease,
)
from devtwin.model.task import Comment, TaskCard


class TaskFold:
    def __init__(self, first: LoggedEvent, create: TaskCreate) -> None:
        self.id, self.num, self.project = create.id, create.num, create.project
        self.title, self.body = create.title, create.body
        self.status, self.priority = create.status, create.priority
        self.assignee, self.parent = create.assignee or None, create.parent or None
        self.tags, self.blocked_by = set(create.tags), set(create.blocked_by)
        self.author, self.created_at = first.author, first.when
        self.updated_at = create.updated_at or first.when
        self.aliases: set[str] = set()
        self.nums: set[int] = set()
        self.comments: dict[str, Comment] = {}
        #: Each claimant in order of claiming, and whether the remote accepted the claim first.
        self._claims: dict[str, bool] = {}
        self._active_at: dict[str, str] = {}
        self._finished_by: str | None = None
        self._events = 0

    @classmethod
    def of(cls, history: Iterable[LoggedEvent]) -> "TaskFold | None":
        """None while the event that creates the task has not arrived."""
        history = list(history)
        for first in history:
            if isinstance(first.event, TaskCreate):
                fold = cls(first, first.event)
                for logged in history:
                    fold.apply(logged)
                return fold
        return None

    def apply(self, logged: LoggedEvent) -> None:
        self._events += 1
        self._active_at[logged.actor] = logged.time
        match logged.event:
            case TaskCreate() as create:
                # A second creation is another clone importing the same item. It must not undo
                # the edits made since the first, but its number still leads here.
                self.aliases.update(alias for alias in create.aliases if not alias.isdecimal())
                self.nums.add(create.num)
                return
            case TaskEdit() as edit:
                self._edit(edit)
            case TaskComment() as comment:
                self.comments.setdefault(
                    comment.comment,
                    Comment(
                        comment.comment, logged.author, logged.when, comment.text, comment.answer
                    ),
                )
            # Whoever claims a closed task had not yet heard that it is closed.
            case TaskClaim() as claim if self.status != "done":
                self._drop_claims(claim.takes)
                self._claims[logged.actor] = claim.synced or self._claims.get(logged.actor, False)
                self.status = "in-progress"
            case TaskRelease() as release if self._claims:
                self._drop_claims(release.claimants)
                if not self._claims:
                    self.status = "ready"
        self.updated_at = max(self.updated_at, logged.when)

    def _edit(self, edit: TaskEdit) -> None:
        self.project = edit.project or self.project
        self.title = edit.title or self.title
        self.priority = edit.priority or self.priority
        if edit.body is not None:
            self.body = edit.body
        if edit.assignee is not None:
            self.assignee, self._finished_by = edit.assignee or None, None
        if edit.parent is not None:
            self.parent = edit.parent or None
        self.tags = self.tags.difference(edit.remove_tags).union(edit.add_tags)
        self.blocked_by = self.blocked_by.difference(edit.remove_blockers).union(edit.add_blockers)
        if edit.status is not None:
            self.status = edit.status
            if edit.status not in ("review", "done"):
                self._finished_by = None
            elif self._claims:
                self._finished_by = self._claimants()[0]
            if edit.status != "in-progress":
                self._claims = {}

    def _drop_claims(self, actors: Iterable[str]) -> None:
        for actor in actors:
            self._claims.pop(actor, None)

    def _claimants(self) -> list[str]:
        return sorted(self._claims, key=lambda actor: not self._claims[actor])

    def card(self) -> TaskCard:
        claimants = self._claimants()
        holder = claimants[0] if claimants else None
        return TaskCard(
            self.id,
            self.num,
            self.project,
            self.title,
            self.status,
            self.priority,
            sorted(self.tags),
            holder or self._finished_by or self.assignee,
            self.parent,
            sorted(self.blocked_by),
            self.author,
            self.created_at,
            self.updated_at,
            claimants,
            [self._active_at[claimant] for claimant in claimants],
            self.assignee,
            self._events,
        )
