"""What every event has, its place in the log, and the one event that is about no item."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from devtwin.model import limits
from devtwin.model.checks import check_name, check_path
from devtwin.model.position import PRIVATE_ENTRY, Position
from devtwin.model.record import tied_path
from devtwin.model.times import check_stamp
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Did


@frozen(kw_only=True)
class Event(ABC):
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
        self.check_id()
        self.check()

    @abstractmethod
    def check_id(self) -> None:
        """Raise if `id` cannot name the kind of item that this event is about."""

    @abstractmethod
    def check(self) -> None:
        """Raise if a field is out of bounds."""

    @abstractmethod
    def words(self) -> list[str]:
        """What it did, as the news and the log say it."""

    def remark(self) -> str | None:
        """The comment or note that it carries."""
        return None


@frozen(kw_only=True)
class ProjectBind(Event):
    """Makes a folder a project."""

    type = "project.bind"
    scope: str
    path: str = ""
    docs: tuple[str, ...] = ()

    def check_id(self) -> None:
        check_name(self.id, "project id")

    def check(self) -> None:
        check_name(self.scope, "scope")
        for path in filter(None, (self.path, *self.docs)):
            check_path(path)

    def words(self) -> list[str]:
        return [Did.ONBOARDED]


def check_ties(ties: tuple[str, ...]) -> None:
    limits.check_names("tie", ties, limits.REFERENCE_CHARACTERS)
    for tie in ties:
        check_path(tied_path(tie))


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
    #: The event as its entry has it, in one line of JSON. Empty if the fold has changed it.
    text: str = ""

    @property
    def order(self) -> Position:
        return Position(self.clock, self.entry, self.position)

    @property
    def is_private(self) -> bool:
        return self.entry.endswith(PRIVATE_ENTRY)

    @property
    def author(self) -> str:
        return self.event.by or self.actor

    @property
    def is_imported(self) -> bool:
        """It repeats what another tool's files say, and is no judgement of whoever wrote it."""
        return (self.via or "").startswith("import")

    @property
    def when(self) -> str:
        return self.event.at or self.time
