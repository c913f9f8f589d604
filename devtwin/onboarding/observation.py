"""What onboarding reads, and what it makes of it."""

from collections.abc import Mapping
from typing import NamedTuple

#: The content of each file that was read, by its path relative to the project's folder.
Files = Mapping[str, bytes]


class Observation(NamedTuple):
    """A record to be."""

    #: Names it from run to run, so that a changed one supersedes its earlier version.
    slot: str
    kind: str
    title: str
    body: str
    #: Paths relative to the project's folder.
    sources: tuple[str, ...]


class Observed(NamedTuple):
    observations: list[Observation]
    #: Each file that could not be understood, with the reason.
    skipped: dict[str, str]
