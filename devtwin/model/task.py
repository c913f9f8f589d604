"""Tasks, as the fold leaves them and as callers see them."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple

from devtwin.model.actor import Actor, in_any_worktree, means
from devtwin.model.basis import Basis
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Priority, TaskStatus

CLAIM_IDLE = timedelta(hours=24)
#: A time that is off by more than this comes from a broken clock, and says nothing.
MOST_SKEW = timedelta(days=7)
_PROCESS_DIGITS = 8
#: The fields that an edit simply overwrites. Events, cards and views pass them on by name.
PLAIN_FIELDS = ("priority", "title", "parent", "project", "defer", "due")
FINISHED = (TaskStatus.REVIEW, TaskStatus.DONE)
TRAILER = "Devtwin-Closes"


class Hold(NamedTuple):
    """One claim on a task."""

    name: str
    #: When its holder last touched the task.
    active_at: str
    worktree: str | None = None
    session: str | None = None
    branch: str | None = None
    #: The remote accepted it before it counted, so it outranks a claim made offline.
    synced: bool = False
    #: Someone else started the task for the holder, whose name may be a short one.
    given: bool = False
    #: When it was first made.
    since: str = ""

    def is_at(self, actor: Actor) -> bool:
        """Whether the actor, in this session or another, made it where they are now."""
        if self.worktree is None or actor.worktree is None:
            return actor.answers_to(self.name) if self.given else self.name == actor.name
        # An agent's name changes when its worktree is moved.
        return self.worktree == actor.worktree and self._has_name_of(actor)

    def is_of(self, actor: Actor) -> bool:
        """Of all who might claim at once, this holds for one."""
        return self.is_at(actor) and self._fits_session_of(actor)

    def can_be_ended_by(self, actor: Actor) -> bool:
        """A person's work is theirs in every worktree, and a session's in one that it entered."""
        if not actor.is_agent:
            return self.is_of(actor) or (self.name == actor.name and self._fits_session_of(actor))
        followed = actor.came_from and (self.worktree, self.session) == (
            actor.came_from,
            actor.session,
        )
        return self.is_of(actor) or bool(followed and self._has_name_of(actor))

    def _has_name_of(self, actor: Actor) -> bool:
        return in_any_worktree(self.name) == in_any_worktree(actor.name)

    def _fits_session_of(self, actor: Actor) -> bool:
        own, theirs = self.session or "", actor.session or ""
        # Where a key has two parts, a conversation that is resumed keeps only the second.
        is_resumed = own[_PROCESS_DIGITS:] == theirs[_PROCESS_DIGITS:] != ""
        return is_resumed or own.startswith(theirs) or theirs.startswith(own)


class TaskWork(NamedTuple):
    branch: str
    #: What that branch had when the task was finished, for clones that never get the branch.
    basis: Basis | None = None


class TaskCard(NamedTuple):
    """A task without its text. A tuple, because they are loaded by the thousand."""

    id: str
    num: int
    project: str
    title: str
    status: TaskStatus
    priority: Priority
    tags: tuple[str, ...]
    assignee: str | None
    parent: str | None
    blocked_by: tuple[str, ...]
    author: str
    created_at: str
    updated_at: str
    #: In progress, the holder's comes first. Any other met it in a merge, and lost.
    claims: Sequence[Hold]
    #: Whom it is assigned to, apart from any claim.
    meant_for: str | None
    version: int
    #: Days as `2027-01-31`: before which it is not ready, and by which it should be done.
    defer: str | None
    due: str | None

    @property
    def hold(self) -> Hold | None:
        return self.claims[0] if self.claims and self.status == TaskStatus.IN_PROGRESS else None

    @property
    def rivals(self) -> Sequence[Hold]:
        return self.claims[1:] if self.hold else self.claims

    @property
    def claimants(self) -> list[str]:
        return [claim.name for claim in self.claims]


def is_free_for(card: TaskCard, identity: str) -> bool:
    return card.assignee is None or means(card.assignee, identity)


def without_lapsed(card: TaskCard, stands: Callable[[Hold], bool]) -> TaskCard:
    """Lapsing is a matter of reading; nothing is written. A rival of finished work never lapses."""
    if card.hold is None or len(live := tuple(filter(stands, card.claims))) == len(card.claims):
        return card
    return card._replace(
        status=card.status if live else TaskStatus.READY,
        assignee=live[0].name if live else card.meant_for,
        claims=live,
    )


@frozen
class Claim:
    holder: str
    active_at: str
    branch: str | None = None
    #: Seen from the reader: `you`, `another session` in this worktree, or None.
    whose: str | None = None


@frozen
class Unmerged:
    """A closed task whose work has not reached the main line."""

    ref: str
    branch: str


@frozen
class Comment:
    id: str
    author: str
    created_at: str
    text: str
    answer: bool


@frozen
class Task:
    id: str
    num: int
    #: What to type for it: `#12`, or `#12-7a3f` when two clones both made a twelfth task.
    ref: str
    project: str
    title: str
    status: TaskStatus
    priority: Priority
    tags: tuple[str, ...]
    assignee: str | None
    claim: Claim | None
    parent: str | None
    blocked_by: tuple[str, ...]
    #: Refs of its open blockers and children, and of the open blockers of what it is a part of.
    waiting_for: tuple[str, ...]
    author: str
    created_at: str
    updated_at: str
    defer: str | None
    due: str | None
    overdue: bool
    #: Why it is not to be started yet, such as `until 2027-01-31` or `while #3 is in the backlog`.
    deferred: str | None
    #: Where its work is, or was when it was finished.
    branch: str | None
    #: Of one under way: the commit that has brought that branch to the main line.
    merged_in: str | None
    #: Without that: one that may have, as a squash whose conflicts rewrote the work.
    maybe_merged_in: str | None
    #: Those that it waited for, and whose work is still on a branch.
    builds_on: tuple[Unmerged, ...]
