"""A file as lines, and how a cited span is recognised in it with no parser."""

from functools import cached_property
from typing import TYPE_CHECKING
from zlib import crc32

from devtwin.model.ids import sha256
from devtwin.model.source import Fingerprint, Source

if TYPE_CHECKING:
    from devtwin.evidence.outline import Outline

#: A range of lines as Python slices it.
Span = tuple[int, int]

# In a file that repeats itself so much that a search would compare more, only the old place counts.
_MOST_CANDIDATES = 2_000
_MOST_COMPARED_LINES = 1_000_000


def is_binary(data: bytes) -> bool:
    """By git's own test."""
    return b"\0" in data[:8000]


def normal(data: bytes) -> bytes:
    """The content without what an editor or a checkout changes unasked."""
    if is_binary(data):
        return data
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    return sha256(data)[:32]


class Text:
    def __init__(self, data: bytes) -> None:
        self.data = normal(data)
        self._outlines: dict[str, Outline] = {}

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.removesuffix(b"\n").split(b"\n") if self.data else []

    @cached_property
    def digest(self) -> str:
        return digest(self.data)

    @cached_property
    def checksums(self) -> list[int]:
        """The CRC-32 of each line."""
        return list(map(crc32, self.lines))

    @cached_property
    def _lines_by_checksum(self) -> dict[int, list[int]]:
        places: dict[int, list[int]] = {}
        for place, checksum in enumerate(self.checksums):
            places.setdefault(checksum, []).append(place)
        return places

    def lines_with(self, checksum: int | None) -> list[int]:
        return [] if checksum is None else self._lines_by_checksum.get(checksum, [])

    def outline(self, shape: str) -> "Outline":
        if shape not in self._outlines:
            from devtwin.evidence.outline import Outline

            self._outlines[shape] = Outline(self.data, self.lines, shape)
        return self._outlines[shape]

    def digest_of(self, span: Span) -> str:
        return digest(b"\n".join(self.lines[span[0] : span[1]]))

    def longest(self, span: Span) -> int:
        """The line that is least likely to stand anywhere else."""
        return max(range(*span), key=lambda place: len(self.lines[place].strip()))

    def matches(self, source: Source) -> list[Span]:
        """Each place where exactly the cited lines stand, and are still the whole of a symbol."""
        marks = source.fingerprint
        assert marks and source.lines
        length = source.lines[1] - source.lines[0] + 1
        anchors = self.lines_with(marks.anchor)
        if len(anchors) > max(min(_MOST_CANDIDATES, _MOST_COMPARED_LINES // length), 8):
            anchors = [source.lines[0] - 1 + marks.offset]
        spans = ((place - marks.offset, place - marks.offset + length) for place in anchors)
        same = [
            span
            for span in spans
            if span[0] >= 0 and span[1] <= len(self.lines) and self.digest_of(span) == marks.digest
        ]
        if not same or marks.shape is None:
            return same
        if source.symbol or marks.within:
            in_scope = [span for span in same if self.scope(span[0], marks.shape) == marks.within]
            if in_scope or source.symbol or marks.namesakes or self._is_rewritten(same[0], marks):
                same = in_scope
        if (depth := marks.depth) is None:
            return same
        outline = self.outline(marks.shape)
        if not (source.symbol or marks.whole):
            return [span for span in same if outline.end(span[1], depth) == span[1]]
        return [s for s in same if outline.depths[s[0]] == depth and outline.grown(s) == s]

    def _is_rewritten(self, copy: Span, marks: Fingerprint) -> bool:
        """Whether the class that a method was cited in still has it, so the copy is another's."""
        outline = self.outline(marks.shape or "")
        place = outline.owner(copy)
        return place is not None and bool(self.declarations(outline.name(place), marks))

    def scope(self, place: int, shape: str) -> str | None:
        """A hash of the names around a line; None at the top level."""
        names = self.outline(shape).scope(place)
        return digest(names)[:12] if names else None

    def declarations(self, symbol: str, marks: Fingerprint) -> list[int]:
        """The lines that define that name where the cited symbol was defined."""
        if marks.shape is None:
            return []
        found = self.outline(marks.shape).declarations(symbol)
        return [place for place in found if self.scope(place, marks.shape) == marks.within]

    def also_declares(self, other: "Text", span: Span, shape: str) -> bool:
        """Whether this text defines the symbol that the other's span starts with, or stands in."""
        outline = other.outline(shape)
        if (place := outline.owner(span)) is None:
            return False
        name, mine = outline.name(place), self.outline(shape)
        return any(mine.scope(each) == outline.scope(place) for each in mine.declarations(name))

    def namesakes(self, symbol: str, marks: Fingerprint, span: Span) -> int:
        """How many overloads or redefinitions stand outside the span. Headings may repeat."""
        if marks.shape == "heading":
            return 0
        return sum(not span[0] <= place < span[1] for place in self.declarations(symbol, marks))

    def landmark(self, places: range) -> int | None:
        """The checksum of the first of those lines that stands nowhere else."""
        marks = (self.checksums[place] for place in places if self.lines[place].strip())
        return next((mark for mark in marks if len(self.lines_with(mark)) == 1), None)

    def between(self, marks: Fingerprint) -> Span | None:
        """The lines between the two landmarks, if both still stand, once each and in order."""
        above = [-1] if marks.above is None else self.lines_with(marks.above)
        below = [len(self.lines)] if marks.below is None else self.lines_with(marks.below)
        if len(above) == len(below) == 1 and above < below:
            return above[0] + 1, below[0]
        return None


def inside(spans: list[Span], region: Span) -> list[Span]:
    return [span for span in spans if region[0] <= span[0] and span[1] <= region[1]]
