"""What differs between two sequences, in near linear time where difflib alone would be cubic."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

# Between two unique lines, a stretch with more pairs of lines than this is replaced whole.
_MOST_PAIRS = 2_500
_FEW_LINES = 3

#: Old lines from and to, then the new lines that took their place.
Edit = tuple[int, int, int, int]


def edits(old: list[bytes], new: list[bytes]) -> Iterator[Edit]:
    fixed = [(-1, -1), *_unique_in_order(old, new), (len(old), len(new))]
    for (a1, b1), (a2, b2) in pairwise(fixed):
        a1, b1 = a1 + 1, b1 + 1
        while a1 < a2 and b1 < b2 and old[a1] == new[b1]:
            a1, b1 = a1 + 1, b1 + 1
        while a1 < a2 and b1 < b2 and old[a2 - 1] == new[b2 - 1]:
            a2, b2 = a2 - 1, b2 - 1
        if 1 < (a2 - a1) * (b2 - b1) <= _MOST_PAIRS:
            codes = SequenceMatcher(None, old[a1:a2], new[b1:b2]).get_opcodes()
            yield from ((a1 + a, a1 + b, b1 + c, b1 + d) for t, a, b, c, d in codes if t != "equal")
        elif a1 < a2 or b1 < b2:
            yield a1, a2, b1, b2


def _unique_in_order(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """The longest run of lines that each side has once, in the same order: patience sorting."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: n for n, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    origin = {place[line]: n for n, line in enumerate(old) if line in place}
    tops: list[int] = []
    before: dict[int, int] = {}
    for n in origin:
        pile = bisect_left(tops, n)
        before[n] = tops[pile - 1] if pile else -1
        tops[pile : pile + 1] = [n]
    run, n = [], tops[-1] if tops else -1
    while n >= 0:
        run.append((origin[n], n))
        n = before[n]
    return run[::-1]


class Word(NamedTuple):
    """A token and the lines that it stands on. One without text marks the end of a block."""

    text: bytes
    first: int
    last: int


def edits_of_code(old: list[Word], new: list[Word]) -> Iterator[Edit]:
    """The lines on which tokens changed. Lines that were only wrapped anew are no edit.

    Whole lines are aligned first, since most tokens are too common to align by.
    """
    (old_keys, old_starts), (new_keys, new_starts) = _by_line(old), _by_line(new)
    for a1, a2, b1, b2 in joined(edits(old_keys, new_keys), 1):
        a, b = old_starts[a1], new_starts[b1]
        before, after = old[a : old_starts[a2]], new[b : new_starts[b2]]
        found = list(edits([w.text for w in before], [w.text for w in after]))
        # Of a line that was split or joined as it changed, a part alone would seem lost or new.
        if found and min(a2 - a1, b2 - b1) == 1 and max(a2 - a1, b2 - b1) <= _FEW_LINES:
            found = [(0, len(before), 0, len(after))]
        for c1, c2, d1, d2 in found:
            c1, c2, d1, d2 = a + c1, a + c2, b + d1, b + d2
            yield *_lines(old, c1, c2, new, d1, d2), *_lines(new, d1, d2, old, c1, c2)


def joined(found: Iterable[Edit], gap: int) -> list[Edit]:
    """With those made one that overlap, or stand that close."""
    merged: list[Edit] = []
    for a1, a2, b1, b2 in found:
        if merged and (a1 - merged[-1][1] <= gap or b1 - merged[-1][3] <= gap):
            c1, c2, d1, d2 = merged.pop()
            a1, a2, b1, b2 = *_both((c1, c2), (a1, a2)), *_both((d1, d2), (b1, b2))
        merged.append((a1, a2, b1, b2))
    return merged


def _both(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return min(one[0], other[0]), max(one[1], other[1])


def _by_line(words: list[Word]) -> tuple[list[bytes], list[int]]:
    """Each line's tokens, and where they start. A line of closing brackets joins the one above."""
    starts = [
        n
        for n, word in enumerate(words)
        if n == 0 or (word.first > words[n - 1].last and word.text not in (b")", b"]", b"", b","))
    ] + [len(words)]
    return [b" ".join(word.text for word in words[a:b]) for a, b in pairwise(starts)], starts


def _lines(
    mine: list[Word], start: int, end: int, theirs: list[Word], first: int, last: int
) -> tuple[int, int]:
    """This side's lines of an edit. Where the other side has more on a line, that line is shown."""
    if start < end:
        return mine[start].first, max(word.last for word in mine[start:end]) + 1
    if start and first and theirs[first - 1].text and theirs[first - 1].last == theirs[first].first:
        return mine[start - 1].last, mine[start - 1].last + 1
    if start < len(mine) and last < len(theirs) and theirs[last].text:
        if theirs[last].first == theirs[last - 1].last:
            return mine[start].first, mine[start].first + 1
    at = mine[start - 1].last + 1 if start else mine[0].first if mine else 0
    return at, at
