"""Records and the sources that they cite."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import field, frozen

from devtwin.model.plain import INTERNAL


@frozen
class Fingerprint:
    """Hashes that recognise cited content anywhere, with no parser and no old blob."""

    #: Of the cited lines, whatever their line ends.
    digest: str
    #: CRC-32 of a span's longest line, and that line's offset: where a search looks first.
    anchor: int | None = None
    offset: int = 0
    #: How the end of a symbol is known from text alone: `indent`, `braces` or `heading`.
    shape: str | None = None
    #: The indentation, or heading level, of the symbol that the span ends with.
    depth: int | None = None
    #: Whether a range of lines is one whole symbol, so that a new decorator changes it too.
    whole: bool = False
    #: Hash of the names of the classes and functions that a symbol must still stand in.
    within: str | None = None
    #: How many other declarations there had the symbol's name; of lines, how many other
    #: classes or functions held them too.
    namesakes: int = 0
    #: CRC-32 of the nearest unique line above and below a range of lines. None: the file's edge.
    above: int | None = None
    below: int | None = None
    #: How many lines stood between those two, and how many copies of the range.
    gap: int = 0
    between: int = 0
    #: How many times the file held these lines.
    copies: int = 1
    #: Other files that already held them, and so cannot be where they moved. None: too many.
    twins: tuple[str, ...] | None = ()


@frozen
class Source:
    #: `file` and `folder` have a path and are checked; the others only have a ref.
    type: str
    path: str | None = None
    ref: str | None = None
    lines: tuple[int, int] | None = None
    symbol: str | None = None
    blob: str | None = None
    #: HEAD when it was cited. Used to explain a label, never to decide one.
    commit: str | None = None
    fingerprint: Fingerprint | None = field(default=None, metadata=INTERNAL)
    # The last two are found by a check, and never stored.
    freshness: str | None = None
    moved_to: str | None = None

    def __str__(self) -> str:
        if self.path is None:
            return f"{self.type}:{self.ref}"
        if self.symbol:
            return f"{self.path}#{self.symbol}"
        if self.lines:
            first, last = self.lines
            return f"{self.path}:{first}" + (f"-{last}" if last != first else "")
        return self.path + ("/" if self.type == "folder" else "")


@frozen
class Applicability:
    level: str = "project"
    branch: str | None = None
    revision: str | None = None


@frozen
class Record:
    id: str
    record_hash: str
    project: str
    kind: str
    status: str
    title: str
    body: str
    sources: tuple[Source, ...]
    applicability: Applicability
    author: str
    created_at: str
    supersedes: tuple[str, ...]
    superseded_by: tuple[str, ...]
    retired: bool
    #: The reason given with the latest dispute, confirmation or retirement.
    note: str | None
    revalidated_by: str | None
    revalidated_at: str | None
    origin: str | None
    freshness: str = "current"

    @property
    def live(self) -> bool:
        """Neither superseded nor retired. A live record is current unless it is only proposed."""
        return not (self.superseded_by or self.retired)

    @property
    def standing(self) -> str:
        """Its status while it is live, and then what became of it."""
        return self.status if self.live else "retired" if self.retired else "superseded"


class RecordCard(NamedTuple):
    """What choosing among records needs, without their text."""

    id: str
    project: str
    kind: str
    status: str
    title: str
    created_at: str
    body_bytes: int
    #: Each cited path, with a mark by which its content is recognised in another file.
    places: Sequence[tuple[str, int | str | None]]
    version: int
