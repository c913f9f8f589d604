"""A file as lines, and how a cited span is recognised in it by its text."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING
from zlib import crc32

from devtwin.model.ids import sha256

if TYPE_CHECKING:
    from devtwin.model.source import Fingerprint, Source

#: A range of lines as Python slices it.
Span = tuple[int, int]

# In a file that repeats itself so much that a search would compare more, only the old place counts.
_MOST_CANDIDATES = 2_000
_MOST_COMPARED_LINES = 1_000_000
_LANDMARK_LINES = 1_000
_CHUNK_BYTES = 256 * 1024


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


def places_of(checksum: int, checksums: bytes) -> Iterator[int]:
    """Where a number stands in an array of them, by a search that runs in C."""
    wanted, at = array("I", [checksum % 2**32]).tobytes(), -1
    while (at := checksums.find(wanted, at + 1)) >= 0:
        if at % len(wanted) == 0:
            yield at // len(wanted)


class Text:
    """A large file is split a chunk at a time: as objects, its lines take ten times its size."""

    def __init__(self, data: bytes) -> None:
        self.data = normal(data)
        self._recent: dict[int, list[bytes]] = {}

    @cached_property
    def digest(self) -> str:
        return digest(self.data)

    @cached_property
    def _chunks(self) -> list[tuple[int, int]]:
        """The first line and the first byte of each chunk, and of the end."""
        data, chunks = self.data, [(0, 0)]
        while (start := chunks[-1][1]) < len(data):
            end = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
            chunks.append((chunks[-1][0] + data.count(b"\n", start, end - 1) + 1, end))
        return chunks

    def _split(self, chunk: int) -> list[bytes]:
        start, end = self._chunks[chunk][1], self._chunks[chunk + 1][1]
        return self.data[start:end].removesuffix(b"\n").split(b"\n")

    @property
    def line_count(self) -> int:
        return self._chunks[-1][0]

    def part(self, span: Span) -> list[bytes]:
        """Those of the lines that exist."""
        start, end, lines = max(span[0], 0), min(span[1], self.line_count), []
        while start < end:
            chunk = bisect_right(self._chunks, start, key=lambda each: each[0]) - 1
            if chunk not in self._recent:
                if len(self._recent) > 8:
                    self._recent.clear()
                self._recent[chunk] = self._split(chunk)
            first = self._chunks[chunk][0]
            lines += self._recent[chunk][start - first : end - first]
            start = self._chunks[chunk + 1][0]
        return lines

    @cached_property
    def packed_checksums(self) -> bytes:
        chunks = range(len(self._chunks) - 1)
        return b"".join(array("I", map(crc32, self._split(n))).tobytes() for n in chunks)

    @property
    def checksums(self) -> memoryview:
        """The CRC-32 of each line."""
        return memoryview(self.packed_checksums).cast("I")

    def lines_with(self, checksum: int | None, most: int = 2) -> list[int]:
        """The first few lines that have that checksum."""
        found = () if checksum is None else places_of(checksum, self.packed_checksums)
        return list(islice(found, most))

    def digest_of(self, span: Span) -> str:
        return digest(b"\n".join(self.part(span)))

    def longest(self, span: Span) -> int:
        """The line that is least likely to stand anywhere else."""
        lengths = [len(line.strip()) for line in self.part(span)]
        return span[0] + lengths.index(max(lengths))

    def matches(self, source: "Source") -> list[Span]:
        """Each place where exactly the cited lines stand."""
        fingerprint = source.fingerprint
        assert fingerprint and source.lines
        length = source.lines[1] - source.lines[0] + 1
        most = max(min(_MOST_CANDIDATES, _MOST_COMPARED_LINES // length), 8)
        if len(anchors := self.lines_with(fingerprint.anchor, most + 1)) > most:
            anchors = [source.lines[0] - 1 + fingerprint.offset]
        spans = (
            (place - fingerprint.offset, place - fingerprint.offset + length) for place in anchors
        )
        return [
            span
            for span in spans
            if span[0] >= 0
            and span[1] <= self.line_count
            and self.digest_of(span) == fingerprint.digest
        ]

    def landmark(self, places: range) -> int | None:
        """The checksum of the first of those lines that stands nowhere else."""
        lines = (self.part((place, place + 1))[0] for place in places[:_LANDMARK_LINES])
        checksums = (crc32(line) for line in lines if line.strip())
        return next((each for each in checksums if len(self.lines_with(each)) == 1), None)

    def between(self, fingerprint: "Fingerprint") -> Span | None:
        """The lines between the two landmarks, if both still stand, once each and in order."""
        above = [-1] if fingerprint.above is None else self.lines_with(fingerprint.above)
        below = (
            [self.line_count] if fingerprint.below is None else self.lines_with(fingerprint.below)
        )
        if len(above) == len(below) == 1 and above < below:
            return above[0] + 1, below[0]
        return None


def inside(spans: list[Span], region: Span) -> list[Span]:
    return [span for span in spans if region[0] <= span[0] and span[1] <= region[1]]


def numbered(span: Span) -> tuple[int, int]:
    """The first and the last line, counted from one."""
    return span[0] + 1, span[1]


def nearest(spans: list[Span], source: "Source") -> Span:
    first = source.lines[0] - 1 if source.lines else 0
    return min(spans, key=lambda span: abs(span[0] - first))
