"""The order of events in the log."""

from typing import NamedTuple

#: How the name of an entry ends if it stays in this clone.
PRIVATE_ENTRY = "-private"


class Position(NamedTuple):
    clock: int
    entry: str
    index_in_entry: int
