"""What others did, item by item."""

from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.model.values import Factory, frozen


@frozen
class Change:
    """One task or one record that changed, and how."""

    task: Task | None
    record: Record | None
    what: list[str]
    by: list[str]
    #: The latest answer, or else the latest comment or note.
    text: str | None
    #: It is the reader's own question or claim.
    yours: bool
    #: What each of `by` did, with the status or name that they set.
    what_by: dict[str, list[str]]
    #: Every comment, answer and note, the oldest first.
    texts: list[str] = Factory(list)
    #: The reader's claim was ended by someone else, or lost to theirs.
    lost: bool = False


@frozen
class News:
    changed: list[Change] = Factory(list)
    changed_records: list[Change] = Factory(list)
    #: One line for each import.
    imports: list[str] = Factory(list)
