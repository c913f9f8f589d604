"""Says in an item's history who erased text from it, and when. A tombstone does the erasing."""

from collections.abc import Iterable

from devtwin.model import limits
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.events.records import RecordEvent
from devtwin.model.events.tasks import TaskEvent
from devtwin.model.values import frozen

#: What stands in the place of erased text.
MARK = "[erased]"


@frozen(kw_only=True)
class Erase(Event):
    #: Where text was erased, such as `title` or `comment`.
    what: tuple[str, ...] = ()

    def check(self) -> None:
        limits.check_names("word", self.what)

    def words(self) -> list[str]:
        return [f"purged {word}" for word in self.what] or ["purged"]

    def apply(self, item: object, logged: LoggedEvent) -> None:
        """The earlier events were rewritten."""


def purged_fields(history: Iterable[LoggedEvent]) -> set[str]:
    return {word for each in history if isinstance(each.event, Erase) for word in each.event.what}


@frozen(kw_only=True)
class TaskErase(Erase, TaskEvent):
    type = "task.erase"


@frozen(kw_only=True)
class RecordErase(Erase, RecordEvent):
    type = "record.erase"
