"""What can happen to a record."""

from abc import abstractmethod

from attrs import Factory, define, frozen

from devtwin.model import ids, limits
from devtwin.model.checks import HASH, check_ids, check_name, check_path, require
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.record import tied_path
from devtwin.model.vocabulary import RecordStatus


@define
class RecordState:
    """One record while its events are folded."""

    content_hash: str
    status: RecordStatus
    note: str | None = None
    retired: bool = False
    rejected: bool = False
    successors: set[str] = Factory(set)
    revalidation: LoggedEvent | None = None
    full_text: str = ""
    ties: tuple[str, ...] = ()


@frozen(kw_only=True)
class RecordEvent(Event):
    def check_id(self) -> None:
        check_ids(ids.RECORD, self.id)

    @abstractmethod
    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """Its effect, which may depend on nothing but the record's earlier events."""


@frozen(kw_only=True)
class RecordAdd(RecordEvent):
    type = "record.add"
    project: str
    hash: str
    status: RecordStatus
    #: Records that share an origin are versions of one thing, and the latest supersedes the rest.
    origin: str | None = None

    def check(self) -> None:
        check_name(self.project, "project id")
        require(HASH.fullmatch(self.hash), "hash", self.hash)
        limits.check_names("origin", [self.origin or ""], limits.REFERENCE_CHARACTERS)

    def words(self) -> list[str]:
        return ["created"]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """The first one begins the fold, and a later one adds nothing."""


@frozen(kw_only=True)
class RecordSetStatus(RecordEvent):
    type = "record.status"
    status: RecordStatus
    note: str | None = None

    def check(self) -> None:
        limits.check_body(self.note or "")

    def words(self) -> list[str]:
        return [self.status]

    def remark(self) -> str | None:
        return self.note

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        record.status, record.note = self.status, self.note


@frozen(kw_only=True)
class RecordRetire(RecordEvent):
    type = "record.retire"
    note: str | None = None
    #: It turns down a proposal, and so yields to a confirmation made in another clone.
    rejects: bool = False

    def check(self) -> None:
        limits.check_body(self.note or "")

    def words(self) -> list[str]:
        return ["retired"]

    def remark(self) -> str | None:
        return self.note

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        record.retired |= not self.rejects
        record.rejected, record.note = self.rejects, self.note


@frozen(kw_only=True)
class RecordSupersede(RecordEvent):
    type = "record.supersede"
    successor: str
    #: The successor was not made for this, so in another clone it may have been superseded in turn.
    existing: bool = False

    def check(self) -> None:
        check_ids("rec_", self.successor)
        require(self.successor != self.id, "successor", self.successor)

    def words(self) -> list[str]:
        return ["superseded"]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        record.successors.add(self.successor)


@frozen(kw_only=True)
class RecordRevalidate(RecordEvent):
    type = "record.revalidate"
    hash: str

    def check(self) -> None:
        require(HASH.fullmatch(self.hash), "hash", self.hash)

    def words(self) -> list[str]:
        return ["revalidated"]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        record.content_hash, record.revalidation = self.hash, logged


@frozen(kw_only=True)
class RecordDocument(RecordEvent):
    """What an import knows of a record beyond its body. It is no evidence, and judges nothing."""

    type = "record.document"
    text: str = ""
    ties: tuple[str, ...] = ()

    def check(self) -> None:
        limits.check_body(self.text)
        limits.check_names("tie", self.ties, limits.REFERENCE_CHARACTERS)
        for tie in self.ties:
            check_path(tied_path(tie))

    def words(self) -> list[str]:
        return ["document"]

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        record.full_text, record.ties = self.text, self.ties
