"""Notes a change to a file without its text, and recognises it in another version of the file."""

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate, groupby, islice, pairwise
from struct import pack
from zlib import crc32

from devtwin.model.basis import MOST_RUNS, Edit

#: First and last line, counted from one.
Lines = tuple[int, int]

_MOST_LOST = 16
# A larger file counts as one line.
_SPLIT_BYTES = 2 * 1024 * 1024
# What formatters add and take away.
_LAYOUT = b" \t\r\n,;'\"()\\"
_CONTEXT_BYTES = 12
_MOST_STARTS = 256


class Seams:
    """One version of a file. Seam 0 is above its first line, and seam N below its Nth."""

    def __init__(self, data: bytes) -> None:
        lines = data.splitlines() if len(data) <= _SPLIT_BYTES else [b"%d" % crc32(data)]
        self._lines = lines
        edged = [b"\0", *map(bytes.rstrip, lines), b"\0"]
        self.all = [crc32(above + b"\n" + below) for above, below in pairwise(edged)]

    @cached_property
    def places(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for place, seam in enumerate(self.all):
            found.setdefault(seam, []).append(place)
        return found

    def run(self, start: int, length: int) -> tuple[int, ...]:
        seams = self.all[start : start + length]
        return seams[0], length, crc32(pack(f">{len(seams)}I", *seams))

    def has(self, run: tuple[int, ...]) -> bool:
        starts = self.places.get(run[0], ())[:MOST_RUNS]
        return run[1] > 0 and any(self.run(start, run[1]) == run for start in starts)

    @cached_property
    def unspaced(self) -> bytes:
        return b"".join(self._lines).translate(None, _LAYOUT)

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each seam is in `unspaced`."""
        return [0, *accumulate(len(line.translate(None, _LAYOUT)) for line in self._lines)]

    def around(self, start: int, length: int) -> bytes:
        """A stretch of seams without its layout, and a little on either side."""
        first, last = self._offsets[start], self._offsets[start + length - 1]
        return self.unspaced[max(first - _CONTEXT_BYTES, 0) : last + _CONTEXT_BYTES]

    def has_unspaced(self, run: tuple[int, ...]) -> bool:
        text, first, head = self.unspaced, run[0], min(run[1], _CONTEXT_BYTES)
        places = (found.start() for found in re.finditer(re.escape(bytes([first])), text))
        starts = (start for start in places if crc32(text[start : start + head]) == run[2])
        return any(crc32(text[s : s + run[1]]) == run[3] for s in islice(starts, _MOST_STARTS))


def edit_between(
    path: str,
    old: Seams | None,
    new: Seams | None,
    old_lines: Lines | None = None,
    new_lines: Lines | None = None,
) -> Edit | None:
    """What changed in those lines of either version, or else in the file. None if nothing did."""
    if new is None:
        return Edit(path, lost=_sample(old.all)) if old else None
    before, after = range(len(old.all) if old else 0), range(len(new.all))
    if new_lines:
        after = _seams_of(new_lines, new)
        before = _counterpart(new, after, old) if old else before
    elif old and old_lines:
        before = _seams_of(old_lines, old)
        after = _counterpart(old, before, new)
    was = old.all[before.start : before.stop] if old else []
    known = old.places if old else {}
    stretches = (
        list(places)
        for is_new, places in groupby(after, key=lambda place: new.all[place] not in known)
        if is_new
    )
    spans = [(places[0], len(places)) for places in stretches][:MOST_RUNS]
    if not spans and after and old and not old.has(new.run(after.start, len(after))):
        # Lines that stand elsewhere in the file too make no new seam, but the whole stretch is new.
        spans = [(after.start, len(after))]
    if not spans:
        return None
    lost = _sample([seam for seam in was if seam not in new.places])
    unspaced = _unspaced(old, [new.around(*span) for span in spans])
    return Edit(path, tuple(new.run(*span) for span in spans), lost, unspaced)


def _unspaced(old: Seams | None, texts: list[bytes]) -> tuple[tuple[int, ...], ...]:
    """Empty for a change of layout alone, which they could not tell from the old version."""
    if not all(texts) or (old and all(text in old.unspaced for text in texts)):
        return ()
    return tuple((text[0], len(text), crc32(text[:_CONTEXT_BYTES]), crc32(text)) for text in texts)


def lines_of(edit: Edit, old: Seams | None) -> Lines | None:
    """Where the edit was made, in the version that it was made to."""
    places = [old.places[seam][0] for seam in edit.lost if old and seam in old.places]
    return (min(places) + 1, max(places)) if places else None


def is_in(edit: Edit, version: Seams | None) -> bool:
    if version is None:
        return not edit.runs
    if not edit.runs or (edit.lost and is_untouched(edit, version)):
        return False
    if all(map(version.has, edit.runs)):
        return True
    return bool(edit.unspaced) and all(map(version.has_unspaced, edit.unspaced))


def is_partly_in(edit: Edit, version: Seams | None) -> bool:
    return any(run[0] in version.places for run in edit.runs) if version else not edit.runs


def is_untouched(edit: Edit, version: Seams | None) -> bool:
    """Whether the place is as it was before the edit, so that no later form of it is here."""
    if version is None:
        return not edit.lost
    return bool(edit.lost) and all(seam in version.places for seam in edit.lost)


def is_rewritten(edit: Edit, version: Seams | None) -> bool:
    """Whether the place has changed. A change to a line beside it leaves half of its seams."""
    if version is None:
        return False
    left = sum(seam in version.places for seam in edit.lost)
    return not edit.lost or 2 * left < len(edit.lost)


def _seams_of(lines: Lines, version: Seams) -> range:
    return range(len(version.all))[max(lines[0] - 1, 0) : lines[1] + 1]


def _counterpart(one: Seams, span: range, other: Seams) -> range:
    """The other version's seams between the nearest ones that each version has just once."""
    counts = Counter(one.all)

    def nearest(places: range, default: int) -> int:
        shared = (other.places.get(one.all[p], ()) for p in places if counts[one.all[p]] == 1)
        return next((found[0] for found in shared if len(found) == 1), default)

    start = nearest(range(min(span.start, len(one.all) - 1), -1, -1), 0)
    last = nearest(range(span.stop - 1, len(one.all)), len(other.all) - 1)
    return range(start, last + 1) if start <= last else range(len(other.all))


def _sample(seams: list[int]) -> tuple[int, ...]:
    step = len(seams) // _MOST_LOST + 1
    return tuple(dict.fromkeys([*seams[::step], *seams[-1:]]))
