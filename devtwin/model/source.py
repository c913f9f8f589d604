"""What a record cites."""

import re

from attrs import field, frozen

from devtwin.model.checks import HASH, check_path, require
from devtwin.model.plain import INTERNAL
from devtwin.model.vocabulary import Freshness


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
    freshness: Freshness | None = None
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


def check_source(source: Source) -> None:
    require(source.freshness is None and source.moved_to is None, "stored source", source)
    require((source.type in ("file", "folder")) == (source.path is not None), "source", source)
    if source.path is not None:
        check_path(source.path)
    if source.lines:
        require(0 < source.lines[0] <= source.lines[1], "range of lines", source.lines)
    if source.fingerprint:
        marks = source.fingerprint
        require(marks.offset >= 0 and marks.copies > 0, "source", source)
        require(re.fullmatch("[0-9a-f]{32}", marks.digest), "digest", marks.digest)
        require((marks.anchor is None) == (source.lines is None), "source", source)
        for twin in marks.twins or ():
            check_path(twin)
    for object_id in (source.blob, source.commit):
        require(object_id is None or HASH.fullmatch(object_id), "object id", object_id)
