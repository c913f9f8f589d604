"""What others did, item by item."""

from attrs import frozen

from devtwin.model.record import Record
from devtwin.model.task import Task


@frozen
class Change:
    """One task or one record that changed, and how."""

    task: Task | None
    record: Record | None
    what: tuple[str, ...]
    by: tuple[str, ...]
    #: The answer, or else the latest comment or note.
    text: str | None
    #: It is the reader's own question or claim.
    yours: bool


@frozen
class News:
    changed: tuple[Change, ...] = ()
    changed_records: tuple[Change, ...] = ()
    #: One line for each import.
    imports: tuple[str, ...] = ()
