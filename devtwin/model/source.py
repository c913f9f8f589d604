"""What a record cites."""

import re

from attrs import field

from devtwin.model.checks import HASH, check_path, require
from devtwin.model.plain import INTERNAL
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, Word

#: Names, each with a hash.
Hashes = tuple[tuple[str, str], ...]


@frozen
class CodeHashes:
    """What a symbol says, whatever its layout."""

    tokens: str
    #: Of the tokens without type annotations, where it has any.
    untyped: str | None = None
    comments: str | None = None
    #: The value of each constant that it names, and the code of each function that it calls.
    constants: Hashes = ()
    calls: Hashes = ()
    #: The other files that those constants came from, with their blob ids.
    imports: Hashes = ()


@frozen
class Fingerprint:
    """Hashes that recognise cited content anywhere, with no old blob."""

    #: Of the cited lines, whatever their line ends.
    digest: str
    #: CRC-32 of a span's longest line, and that line's offset: where a search looks first.
    anchor: int | None = None
    offset: int = 0
    #: Of a symbol, unless it is a section of Markdown or devtwin 0.1 cited it.
    code: CodeHashes | None = None
    # The fields from here to `copies` tell a range of lines from equal ones.
    #: The indentation, or heading level, of the symbol that the lines end with.
    depth: int | None = None
    #: Whether they are that whole symbol, so that a new decorator changes them too.
    whole: bool = False
    #: Hash of the names of the classes and functions that they stand in.
    within: str | None = None
    #: How many other classes or functions held them too.
    namesakes: int = 0
    #: CRC-32 of the nearest unique line above and below. None: the file's edge.
    above: int | None = None
    below: int | None = None
    #: How many lines stood between those two, and how many copies of the range.
    gap: int = 0
    between: int = 0
    #: How many times the file held these lines.
    copies: int = 1
    #: Other files that already held the content, and so cannot be where it moved. None: too many.
    twins: tuple[str, ...] | None = ()


class RemarkKind(Word):
    COMMENTS = "comments"
    TYPES = "types"
    CONSTANT = "constant"
    CALLEE = "callee"
    UNPARSED = "unparsed"


_WORDS = {
    RemarkKind.COMMENTS: "its comments changed",
    RemarkKind.TYPES: "only types changed",
    RemarkKind.CONSTANT: "the constant {} changed",
    RemarkKind.CALLEE: "it calls {}, which changed",
    RemarkKind.UNPARSED: "it does not parse",
}


@frozen
class Remark:
    """What a check says about a symbol, beside its label."""

    kind: RemarkKind
    #: The constant or function that is meant.
    name: str | None = None

    def __str__(self) -> str:
        return _WORDS[self.kind].format(self.name)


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
    # The last three are found by a check, and never stored.
    freshness: Freshness | None = None
    moved_to: str | None = None
    remarks: tuple[Remark, ...] = ()

    @property
    def imports(self) -> dict[str, str]:
        """The other files that a symbol's constants came from, with their blob ids."""
        code = self.fingerprint and self.fingerprint.code
        return dict(code.imports) if code else {}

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
    require(not (source.freshness or source.moved_to or source.remarks), "stored source", source)
    require((source.type in ("file", "folder")) == (source.path is not None), "source", source)
    if source.path is not None:
        check_path(source.path)
    if source.lines:
        require(0 < source.lines[0] <= source.lines[1], "range of lines", source.lines)
    if source.fingerprint:
        fingerprint = source.fingerprint
        require(fingerprint.offset >= 0 and fingerprint.copies > 0, "source", source)
        require(re.fullmatch("[0-9a-f]{32}", fingerprint.digest), "digest", fingerprint.digest)
        require((fingerprint.anchor is None) == (source.lines is None), "source", source)
        for twin in fingerprint.twins or ():
            check_path(twin)
        for path, blob in source.imports.items():
            check_path(path)
            require(HASH.fullmatch(blob), "object id", blob)
    for object_id in (source.blob, source.commit):
        require(object_id is None or HASH.fullmatch(object_id), "object id", object_id)
