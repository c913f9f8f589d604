"""Tasks, as the fold leaves them and as callers see them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from attrs import frozen

from devtwin.model.actor import means
from devtwin.model.times import stamp
from devtwin.model.vocabulary import Priority, TaskStatus

CLAIM_IDLE_HOURS = 24
#: The fields that an edit simply overwrites. Events, cards and views pass them on by name.
PLAIN_FIELDS = ("priority", "title", "parent", "project", "defer", "due")


class TaskCard(NamedTuple):
    """A task without its text. A tuple, because a brief loads one for every open task."""

    id: str
    num: int
    project: str
    title: str
    status: TaskStatus
    priority: Priority
    tags: Sequence[str]
    assignee: str | None
    parent: str | None
    blocked_by: Sequence[str]
    author: str
    created_at: str
    updated_at: str
    #: Who claims it, the holder first. More than one means that offline claims met.
    claimants: Sequence[str]
    #: When each of them last touched it.
    active_at: Sequence[str]
    #: Whom it is assigned to, apart from any claim.
    meant_for: str | None
    version: int
    #: Days as `2027-01-31`: before which it is not ready, and by which it should be done.
    defer: str | None
    due: str | None

    @property
    def holder_active_at(self) -> str | None:
        return self.active_at[0] if self.active_at else None


def is_free_for(card: TaskCard, identity: str) -> bool:
    return card.assignee is None or means(card.assignee, identity)


def lapse_line(now: datetime) -> str:
    """A claim whose holder has not touched the task since this time has lapsed."""
    return stamp(now - timedelta(hours=CLAIM_IDLE_HOURS))


def as_of(card: TaskCard, line: str) -> TaskCard:
    """The card with lapsed claims let go. Lapsing is a matter of reading; nothing is written."""
    if min(card.active_at, default=line) >= line:
        return card
    live = {name: at for name, at in zip(card.claimants, card.active_at, strict=True) if at >= line}
    return card._replace(
        status=card.status if live else TaskStatus.READY,
        assignee=next(iter(live), card.meant_for),
        claimants=tuple(live),
        active_at=tuple(live.values()),
    )


@frozen
class Claim:
    holder: str
    active_at: str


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
    #: Refs of the blockers and children that are still open.
    waiting_for: tuple[str, ...]
    author: str
    created_at: str
    updated_at: str
    defer: str | None
    due: str | None
