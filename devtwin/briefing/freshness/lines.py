"""A file as lines, and how a cited span is recognised in it with no parser."""

import re
from functools import cached_property
from zlib import crc32

from devtwin.model.ids import sha256
from devtwin.model.record import Fingerprint

#: A range of lines as Python slices it.
Span = tuple[int, int]

_COMMENT = {"indent": (b"#",), "braces": (b"//", b"/*", b"*")}
_DECLARES = rb"\b(?:class|def|enum|fn|func|function|impl|interface|mod|namespace|record|trait)\b"


def normal(data: bytes) -> bytes:
    """The content without what an editor or a checkout changes unasked."""
    if b"\0" in data[:8000]:
        return data
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    return sha256(data)[:32]


class Text:
    def __init__(self, data: bytes) -> None:
        self.data = normal(data)

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.removesuffix(b"\n").split(b"\n") if self.data else []

    @cached_property
    def digest(self) -> str:
        return digest(self.data)

    @cached_property
    def checksums(self) -> dict[int, list[int]]:
        """The CRC-32 of a line to the places where that line stands."""
        places: dict[int, list[int]] = {}
        for place, checksum in enumerate(map(crc32, self.lines)):
            places.setdefault(checksum, []).append(place)
        return places

    def digest_of(self, span: Span) -> str:
        return digest(b"\n".join(self.lines[span[0] : span[1]]))

    def longest(self, span: Span) -> int:
        """The line that is least likely to stand anywhere else."""
        return max(range(*span), key=lambda place: len(self.lines[place].strip()))

    def matches(self, marks: Fingerprint, length: int) -> list[Span]:
        """Each place where exactly the cited lines stand, and are still the whole of a symbol."""
        starts = (place - marks.offset for place in self.checksums.get(marks.anchor or 0, ()))
        spans = ((start, start + length) for start in starts if start >= 0)
        return [
            span
            for span in spans
            if span[1] <= len(self.lines)
            and self.digest_of(span) == marks.digest
            and self.grown(span, marks.shape) == span
            and (marks.within is None or self.is_within(span, marks.within))
        ]

    def grown(self, span: Span, shape: str | None) -> Span:
        """The span with the lines around it that, by their look, belong to the same symbol."""
        start, end = span
        if shape == "heading":
            return start, self._section_end(start, end)
        if shape not in _COMMENT:
            return span
        depth = _indent(self.lines[start])
        while (decorator := self._decorator_above(start, depth, shape)) is not None:
            start = decorator
        for place in range(end, len(self.lines)):
            line = self.lines[place]
            if line.strip() and _indent(line) > depth:
                end = place + 1
            elif line.strip() and not line.lstrip().startswith(_COMMENT[shape][0]):
                break
        return start, end

    def _decorator_above(self, start: int, depth: int, shape: str) -> int | None:
        marks = (b"@", b"#[") if shape == "braces" else (b"@",)
        passed_over = (*_COMMENT[shape], b")", b"]", b"})")
        for place in range(start - 1, -1, -1):
            line = self.lines[place].strip()
            if not line or _indent(self.lines[place]) > depth or line.startswith(passed_over):
                continue
            beside = _indent(self.lines[place]) == depth
            whole_statement = line.endswith((b";", b"}"))
            return place if beside and line.startswith(marks) and not whole_statement else None
        return None

    def _section_end(self, start: int, end: int) -> int:
        level = self._heading_level(start) or 6
        for place in range(end, len(self.lines)):
            if self.lines[place].strip():
                if (self._heading_level(place) or 7) <= level:
                    break
                end = place + 1
        return end

    def _heading_level(self, place: int) -> int | None:
        if hashes := re.match(rb" {0,3}(#{1,6})(?:\s|$)", self.lines[place]):
            return len(hashes[1])
        below = self.lines[place + 1].strip() if place + 1 < len(self.lines) else b""
        return {frozenset(b"="): 1, frozenset(b"-"): 2}.get(frozenset(below))

    def is_within(self, span: Span, parent: str) -> bool:
        """Whether the nearest declaration around the span names that parent."""
        depth = _indent(self.lines[span[0]])
        for place in range(span[0] - 1, -1, -1):
            line = self.lines[place]
            if _indent(line) < depth and not line.lstrip().startswith((b"#", b"/", b"*")):
                if re.search(_DECLARES, line):
                    return _word(parent).search(line) is not None
        return False

    def declares(self, symbol: str, shape: str | None) -> bool:
        """Whether a symbol of that name seems to be defined here, whatever its content."""
        name = re.escape(symbol.rpartition(".")[2].encode(errors="replace"))
        if shape == "heading":
            pattern = rb"(?m)^(?: {0,3}#+ .*%s|%s.*\n[=-]+$)" % (name, name)
        else:
            keyword = rb"(?:%s|\b(?:const|let|var|type|struct))\*? +(?:\([^)\n]*\) *)?" % _DECLARES
            pattern = rb"(?m)%s%s\b|^[\w<>\[\], \t]*\b%s *\(.*\{ *$" % (keyword, name, name)
        return re.search(pattern, self.data) is not None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _word(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(name.encode(errors="replace")))
