"""The order of events in the log."""

from typing import NamedTuple


class Position(NamedTuple):
    clock: int
    entry: str
    index_in_entry: int
