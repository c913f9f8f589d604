"""A diff of lines whose time stays near linear, where difflib alone would be cubic."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

# Between two unique lines, a stretch with more pairs of lines than this is replaced whole.
_MOST_PAIRS = 2_500
_CONTEXT = 3
_LINE_CHARACTERS = 400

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


def hunks(old: list[bytes], new: list[bytes], old_first: int, new_first: int) -> Iterator[str]:
    """A unified diff of two parts of files, numbered as the files are."""
    groups: list[list[Edit]] = []
    for edit in edits(old, new):
        if groups and edit[0] - groups[-1][-1][1] <= 2 * _CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for group in groups:
        (a1, _, b1, _), (_, a2, _, b2) = group[0], group[-1]
        lead, tail = min(_CONTEXT, a1), min(_CONTEXT, len(old) - a2)
        yield (
            f"@@ -{old_first + a1 - lead},{a2 - a1 + lead + tail} "
            f"+{new_first + b1 - lead},{b2 - b1 + lead + tail} @@"
        )
        done = a1 - lead
        for a1, a2, b1, b2 in group:
            # Of a minified line, the part to show is where it starts to differ.
            alike = _common_start(old[a1], new[b1]) if a1 < a2 and b1 < b2 else 0
            yield from _shown(" ", old[done:a1])
            yield from _shown("-", old[a1:a2], alike)
            yield from _shown("+", new[b1:b2], alike)
            done = a2
        yield from _shown(" ", old[done : done + tail])


def _common_start(one: bytes, other: bytes) -> int:
    return bisect_left(range(len(one)), True, key=lambda n: not other.startswith(one[: n + 1]))


def _shown(sign: str, lines: list[bytes], alike: int = 0) -> Iterator[str]:
    for line in lines:
        start = max(alike - _LINE_CHARACTERS // 4, 0) if len(line) > _LINE_CHARACTERS else 0
        part = line[start : (end := start + _LINE_CHARACTERS)].decode(errors="replace")
        yield sign + "…" * (start > 0) + part + "…" * (end < len(line))
        alike = 0
