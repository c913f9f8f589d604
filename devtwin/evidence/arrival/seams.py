"""Notes a change to a file without its text, and recognises it in another version of the file."""

from collections import Counter
from functools import cached_property
from itertools import groupby, pairwise
from struct import pack
from zlib import crc32

from devtwin.model.basis import MOST_RUNS, Edit

#: First and last line, counted from one.
Lines = tuple[int, int]

_MOST_LOST = 16
# A larger file counts as one line.
_SPLIT_BYTES = 2 * 1024 * 1024


class Seams:
    """One version of a file. Seam 0 is above its first line, and seam N below its Nth."""

    def __init__(self, data: bytes) -> None:
        lines = data.splitlines() if len(data) <= _SPLIT_BYTES else [b"%d" % crc32(data)]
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
    runs = [new.run(places[0], len(places)) for places in stretches]
    lost = [seam for seam in was if seam not in new.places]
    if not runs and after and old:
        # Lines that stand elsewhere in the file too make no new seam, but the whole stretch is new.
        whole = new.run(after.start, len(after))
        runs = [] if old.has(whole) else [whole]
    return Edit(path, tuple(runs[:MOST_RUNS]), _sample(lost)) if runs else None


def lines_of(edit: Edit, old: Seams | None) -> Lines | None:
    """Where the edit was made, in the version that it was made to."""
    places = [old.places[seam][0] for seam in edit.lost if old and seam in old.places]
    return (min(places) + 1, max(places)) if places else None


def is_in(edit: Edit, version: Seams | None) -> bool:
    if version is None:
        return not edit.runs
    is_whole = bool(edit.runs) and all(map(version.has, edit.runs))
    return is_whole and not (edit.lost and is_untouched(edit, version))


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
