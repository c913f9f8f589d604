"""Two versions of cited content as the smallest diff that shows what changed."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import groupby, takewhile
from operator import eq
from typing import NamedTuple

from devtwin.evidence.diff import Edit, Word, edits, edits_of_code, joined
from devtwin.evidence.lines import Span, Text
from devtwin.evidence.syntax.tokens import Token
from devtwin.evidence.syntax.tree import Tree
from devtwin.model.text import counted

_LINE_CHARACTERS = 400
# A change of up to this many lines is shown with a line on either side.
_SMALL = 6
_SIGNS = {"-": "removed", "+": "added"}
_LEFT_OUT = re.compile(r"\(([\d,]+) more (removed|added|changed) lines?\)")


class Version(NamedTuple):
    title: str
    text: Text
    span: Span
    #: None where it is no code, or there is no parser for it.
    code: tuple[Tree, list[Token]] | None = None
    #: The conditions that it is declared under, as a `Reading` has them.
    conditions: Mapping[bytes, bytes] = {}


def diff_of(old: Version, new: Version, *, or_text: bool = True) -> list[str]:
    """Of code, only lines whose tokens changed, and those of types only if nothing else did."""
    hunks: list[str] = []
    if old.code and new.code:
        typed = _words(old, types=True), _words(new, types=True)
        untyped = _words(old, types=False), _words(new, types=False)
        every = joined(edits_of_code(*typed), 0)
        found = joined(edits_of_code(*untyped), 0)
        hunks = list(_hunks(old, new, found or every, *map(_lines_with, typed)))
        shown = {line for _, _, first, end in found for line in range(first, end)}
        rest = {line for _, _, first, end in every for line in range(first, end)} - shown
        if found and (rest := rest & _lines_with(typed[1])):
            hunks.append(f"(and types, in {counted(len(rest), 'more line')})")
    for words, one, other in (("no longer", old, new), ("now", new, old)):
        only = [text for form, text in one.conditions.items() if form not in other.conditions]
        hunks += (f"({line})" for line in _shown(f"{words} under: ", only) if other.code)
    if not hunks and or_text:
        (a, _), (b, _) = old.span, new.span
        found = [
            (a + a1, a + a2, b + b1, b + b2)
            for a1, a2, b1, b2 in edits(old.text.part(old.span), new.text.part(new.span))
        ]
        hunks = list(_hunks(old, new, found, range(*old.span), range(*new.span)))
    return [f"--- {old.title}", f"+++ {new.title}", *hunks] if hunks else []


def narrowed(old: Version, new: Version) -> tuple[Version, Version]:
    """Without the equal lines at their ends, but for a few around the change."""
    if not (edit := _trimmed(old, new, (*old.span, *new.span))):
        return old, new
    head = max(edit[0] - old.span[0] - _SMALL, 0)
    tail = max(old.span[1] - edit[1] - _SMALL, 0)
    old, new = (
        each._replace(span=(each.span[0] + head, each.span[1] - tail)) for each in (old, new)
    )
    return old, new


def _words(version: Version, *, types: bool) -> list[Word]:
    assert version.code
    (tree, tokens), words = version.code, []
    for token in tokens:
        if types or not token.is_type:
            first, end = tree.span(token.start, token.end)
            if token.text.count(b"\n") == end - first - 1:
                lines = enumerate(token.text.split(b"\n"), first)
                words += [Word(text or b"\n" * bool(token.text), n, n) for n, text in lines]
            else:
                words.append(Word(token.text, first, end - 1))
    return [word for word in words if word.first < version.span[1] and version.span[0] <= word.last]


def _lines_with(words: list[Word]) -> set[int]:
    return {line for word in words for line in range(word.first, word.last + 1)}


def _hunks(
    old: Version,
    new: Version,
    found: list[Edit],
    old_lines: set[int] | range,
    new_lines: set[int] | range,
) -> Iterator[str]:
    """Numbered as the files are. Lines that are not among those given are passed over."""
    found = [edit for each in found if (edit := _trimmed(old, new, each))]
    is_small = sum(a2 - a1 + b2 - b1 for a1, a2, b1, b2 in found) <= _SMALL

    def context_at(a: int, b: int) -> list[bytes]:
        line = new.text.part((b, b + 1))
        return line if is_small and b in new_lines and line == old.text.part((a, a + 1)) else []

    done = -1
    for place, (a1, a2, b1, b2) in enumerate(found):
        removed = [line for n, line in enumerate(old.text.part((a1, a2)), a1) if n in old_lines]
        added = [line for n, line in enumerate(new.text.part((b1, b2)), b1) if n in new_lines]
        following = found[place + 1][2] if place + 1 < len(found) else b2 + 1
        lead = context_at(a1 - 1, b1 - 1) if done < b1 else []
        tail = context_at(a2, b2) if b2 < following else []
        done, context = b2 + len(tail), len(lead) + len(tail)
        yield (
            f"@@ -{a1 + 1 - len(lead)},{len(removed) + context} "
            f"+{b1 + 1 - len(lead)},{len(added) + context} @@"
        )
        # Of a minified line, the part to show is where it starts to differ.
        alike = _common_start(removed[0], added[0]) if removed and added else 0
        yield from _shown(" ", lead)
        yield from _shown("-", removed, alike)
        yield from _shown("+", added, alike)
        yield from _shown(" ", tail)


def _trimmed(old: Version, new: Version, edit: Edit) -> Edit | None:
    """Without equal lines at its ends, which a token that spans lines brings along."""
    a1, a2, b1, b2 = edit
    before, after = old.text.part((a1, a2)), new.text.part((b1, b2))
    head = sum(1 for _ in takewhile(bool, map(eq, before, after)))
    tail = sum(1 for _ in takewhile(bool, map(eq, before[head:][::-1], after[head:][::-1])))
    return None if before == after else (a1 + head, a2 - tail, b1 + head, b2 - tail)


def _common_start(one: bytes, other: bytes) -> int:
    return bisect_left(range(len(one)), True, key=lambda n: not other.startswith(one[: n + 1]))


def _shown(sign: str, lines: list[bytes], alike: int = 0) -> Iterator[str]:
    for line in lines:
        start = max(alike - _LINE_CHARACTERS // 4, 0) if len(line) > _LINE_CHARACTERS else 0
        part = line[start : (end := start + _LINE_CHARACTERS)].decode(errors="replace")
        yield sign + "…" * (start > 0) + part + "…" * (end < len(line))
        alike = 0


class _Run(NamedTuple):
    #: `removed`, `added`, `changed` for what was cut off at the end, or empty.
    kind: str
    lines: list[str]
    #: How many there are, with those that an earlier cut left out.
    size: int

    def cut(self, most: int) -> list[str]:
        shown = self.lines if not self.kind or self.size <= most + 1 else self.lines[:most]
        rest = self.size - len(shown)
        return shown + [f"({counted(rest, f'more {self.kind} line')})"] * (rest > 0)


def shortened(diff: str, most: int) -> str:
    """At most that many lines. Both sides of a change give way alike, and what goes is counted."""
    lines = diff.split("\n")
    if len(lines) <= most:
        return diff
    if not diff.startswith("--- "):
        return "\n".join([*lines[: most - 1], f"({counted(len(lines) - most + 1, 'more line')})"])
    runs = list(_runs(lines))
    lengths = range(3, most + 1)
    fitting = bisect_left(lengths, True, key=lambda n: sum(len(r.cut(n)) for r in runs) > most)
    length, shown = 2 + max(fitting, 1), list[str]()
    for place, run in enumerate(runs):
        if not fitting and len(shown) + len(run.cut(length)) >= most:
            while shown and shown[-1].startswith(("@@", " ")):
                shown.pop()
            rest = sum(each.size for each in runs[place:] if each.kind)
            return "\n".join([*shown, *_Run("changed", [], rest).cut(0)])
        shown += run.cut(length)
    return "\n".join(shown)


def _runs(lines: list[str]) -> Iterator[_Run]:
    def kind(place: int) -> str:
        # A removed line may begin with dashes too, but no hunk follows it directly.
        heads = (lines[first : first + 3] for first in (place, place - 1) if first >= 0)
        if any([line[:3] for line in head] == ["---", "+++", "@@ "] for head in heads):
            return ""
        note = _LEFT_OUT.fullmatch(lines[place])
        return note[2] if note else _SIGNS.get(lines[place][:1], "")

    for name, places in groupby(range(len(lines)), key=kind):
        run = [lines[place] for place in places]
        note = _LEFT_OUT.fullmatch(run[-1]) if name else None
        rest = int(note[1].replace(",", "")) - 1 if note else 0
        yield _Run(name, run[:-1] if note else run, len(run) + rest)
