"""The contract of every log: a set of files that grows, but for what tombstones name."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

#: The heads of a log by name. Together they fix which files it has.
Tips = dict[str, str]
#: Gets the id of a write before it takes effect, and raises to call it off.
Gate = Callable[[str], None]
#: The `via` of a write that logs what git says of tasks.
FROM_GIT = "git"


class File(NamedTuple):
    path: str
    id: str


class UnknownTipError(Exception):
    """The log does not have, or no longer has, that tip."""


class Log(Protocol):
    #: Where a checkpoint of the fold may be kept, if anywhere.
    checkpoint_path: str | None = None

    def tips(self) -> Tips:
        """The heads as they are now."""

    def keep(self, tips: Tips) -> Tips:
        """The heads once what `tips` hold is kept safe, and what they have lost is put back."""
        return tips

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        """The files that one of `tips` has and none of `since` has."""

    def find(self, tips: Tips, path: str) -> list[File]:
        """The files at a path. Only a damaged log has more than one."""

    def read(self, file: File) -> bytes | None:
        """A file's content; None if this clone does not have it yet, empty if it is too large."""

    def aliases(self) -> dict[str, str]:
        """Each purged path that this clone keeps to itself, to what its tombstone calls it."""
        return {}

    def unshared(self, tips: Tips) -> int | None:
        """How many entries the remote lacks; None if it has never been seen to have any."""
        return None

    def lock(self) -> AbstractContextManager[object]:
        """Keeps every other writer out."""

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        """Add the files durably, all or none. None if the log is no longer at `tips`."""
