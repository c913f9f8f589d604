"""What others did since a cursor, which names the tips of the log that someone has seen."""

from attrs import Factory

from devtwin.model.errors import invalid
from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.model.values import frozen
from devtwin.store.state import State

_PREFIX = "c1"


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


def cursor_of(state: State) -> str:
    return ".".join([_PREFIX, *sorted(set(state.tips.values()))])


def tips_of(cursor: str) -> list[str]:
    prefix, *tips = cursor.split(".")
    if prefix != _PREFIX or not all(tip.isascii() and tip.isalnum() for tip in tips):
        raise invalid(f"{cursor[:40]!r} is not a cursor; pass the `cursor` of an earlier brief")
    return tips
