"""The closed sets of words, each in the order that sorts it."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import Self, TypeVar

from devtwin.model.errors import invalid

W = TypeVar("W", bound=str)


class Word(StrEnum):
    @classmethod
    def noun(cls) -> str:
        return "status" if cls.__name__.endswith("Status") else cls.__name__.lower()

    @classmethod
    def parse(cls, typed: str) -> Self:
        return one_of(cls, typed, cls.noun())

    @property
    def rank(self) -> int:
        return _ranks(type(self))[self]

    def __repr__(self) -> str:
        return repr(self.value)


@cache
def _ranks(words: Iterable[Word]) -> dict[Word, int]:
    return {word: rank for rank, word in enumerate(words)}


class Kind(Word):
    BRIEF = "brief"
    CONSTRAINT = "constraint"
    DECISION = "decision"
    MAP = "map"
    COMMAND = "command"
    ENVIRONMENT = "environment"
    FACT = "fact"
    EXPERIMENT = "experiment"
    HANDOFF = "handoff"
    UNKNOWN = "unknown"


class RecordStatus(Word):
    CONFIRMED = "confirmed"
    OBSERVED = "observed"
    DISPUTED = "disputed"
    PROPOSED = "proposed"


class Standing(Word):
    """A record's status while it is live, and then what became of it."""

    CONFIRMED = "confirmed"
    OBSERVED = "observed"
    DISPUTED = "disputed"
    PROPOSED = "proposed"
    #: Confirmed by its imported document, and by no person here.
    ACCEPTED = "accepted"
    SUPERSEDED = "superseded"
    RETIRED = "retired"
    REJECTED = "rejected"


class TaskStatus(Word):
    BACKLOG = "backlog"
    READY = "ready"
    IN_PROGRESS = "in-progress"
    REVIEW = "review"
    DONE = "done"


class Priority(Word):
    CRITICAL = "critical"
    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


class Did(Word):
    """What an event did, in the news and the log. An edit is told by its fields' names instead."""

    ONBOARDED = "onboarded"
    CREATED = "created"
    CLAIMED = "claimed"
    HANDED_OVER = "handed over"
    RELEASED = "released"
    BRANCHED = "branched"
    CLOSED = "closed"
    COMMENTED = "commented"
    ANSWERED = "answered"
    REJECTED = "rejected"
    RETIRED = "retired"
    SUPERSEDED = "superseded"
    RESTORED = "restored"
    REVALIDATED = "revalidated"
    REVIEWED = "reviewed"
    DOCUMENT = "document"
    TRACKED = "tracked"
    MERGED = "merged"
    BRANCH_ENDED = "branch ended"


class Judgement(Word):
    """A verdict on a stale record."""

    HOLDS = "holds"
    OBSOLETE = "obsolete"


class Freshness(Word):
    DIFFERENT_BRANCH = "different-branch"
    DIFFERENT_REVISION = "different-revision"
    SOURCE_MISSING = "source-missing"
    UNBOUND_SOURCE = "unbound-source"
    NEEDS_REVALIDATION = "needs-revalidation"
    CURRENT = "current"


STALE = (Freshness.SOURCE_MISSING, Freshness.NEEDS_REVALIDATION)
#: Like `blocked`, these are no statuses, but a filter takes them. What is deferred is blocked too.
DEFERRED, OVERDUE = "deferred", "overdue"
STATUS_FILTERS = (*TaskStatus, "blocked", DEFERRED, OVERDUE)
QUESTION_TAG = "kind:question"


def one_of(words: Iterable[W], typed: str, what: str) -> W:
    """The word that was meant, whatever its case or separator."""
    known: dict[str, W] = {word: word for word in words}
    if word := known.get(typed.strip().lower().replace("_", "-").replace(" ", "-")):
        return word
    raise invalid(f"{typed[:40]!r} is not a {what}; choose from {', '.join(known)}")
