"""Tasks, as the fold leaves them and as callers see them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from attrs import frozen

from devtwin.model.times import stamp

CLAIM_IDLE_HOURS = 24


class TaskCard(NamedTuple):
    """A task without its text. A tuple, because a brief loads one for every open task."""

    id: str
    num: int
    project: str
    title: str
    status: str
    priority: str
    tags: Sequence[str]
    assignee: str | None
    parent: str | None
    blocked_by: Sequence[str]
    author: str
    created_at: str
    updated_at: str
    #: Who claims it, the holder first. More than one means that offline claims met.
    claimants: Sequence[str]
    holder_active_at: str | None
    version: int


def lapse_line(now: datetime) -> str:
    """A claim whose holder has not touched the task since this time has lapsed."""
    return stamp(now - timedelta(hours=CLAIM_IDLE_HOURS))


def as_of(card: TaskCard, line: str) -> TaskCard:
    """The card with a lapsed claim let go. Lapsing is a matter of reading; nothing is written."""
    if card.holder_active_at is None or card.holder_active_at >= line:
        return card
    return card._replace(status="ready", assignee=None, claimants=(), holder_active_at=None)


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
    status: str
    priority: str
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
