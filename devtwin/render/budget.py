"""Fits sections into a number of bytes, so that each gets a share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from devtwin.render.style import Tone, painted, spelled

T = TypeVar("T")

# How much of each stored text is quoted, in steps as room allows.
_EXCERPTS = (160, 480, 1500, 8000)
# Beyond this many lines, a section waits until the others have had their text.
_FIRST_SHARE = 12


class Section:
    def __init__(
        self,
        heading: str,
        items: Sequence[T],
        show: Callable[[T, int], str],
        rest: str,
        total: int | None = None,
    ) -> None:
        """`show` renders an item with at most so many bytes of quotation. `rest` lists them all."""
        self.heading, self._command = heading, spelled(rest)
        self._items: Sequence[object] = items
        self._show: Callable[[int, int], str] = lambda index, size: show(items[index], size)
        self._available = len(items)
        self._total = len(items) if total is None else total
        self._entries: list[str] = []

    @property
    def left_out(self) -> int:
        return self._total - len(self._entries)

    @property
    def crowded_out(self) -> Sequence[object]:
        """The items that found no room."""
        return self._items[len(self._entries) :]

    @property
    def overhead(self) -> int:
        return _size(f"\n\n{self.heading}{self._rest(self._total)}") if self._total else 0

    def _rest(self, count: int) -> str:
        return f"\n  … {count:,} more: {self._command}" if count else ""

    def add_one(self, room: int, most: int | None) -> int:
        """Returns the bytes used."""
        if len(self._entries) >= min(self._available, most or self._available):
            return 0
        entry = self._show(len(self._entries), _EXCERPTS[0])
        if (used := _size(entry) + 1) > room:
            return 0
        self._entries.append(entry)
        return used

    def lengthen(self, room: int, size: int) -> int:
        used = 0
        for index, entry in enumerate(self._entries):
            longer = self._show(index, size)
            if (growth := _size(longer) - _size(entry)) <= room - used:
                self._entries[index] = longer
                used += growth
        return used

    def __str__(self) -> str:
        if not self._total:
            return ""
        return "\n".join(
            [f"\n\n{painted(self.heading, Tone.HEADING)}", *self._entries]
        ) + self._rest(self.left_out)


def fit(sections: Sequence[Section], room: int) -> str:
    room -= sum(section.overhead for section in sections)

    def deal(most: int | None) -> None:
        nonlocal room
        before = None
        while room != before:
            before = room
            for section in sections:
                room -= section.add_one(room, most)

    deal(_FIRST_SHARE)
    for step, size in enumerate(_EXCERPTS[1:]):
        for section in sections:
            room -= section.lengthen(room, size)
        if step == 0:
            deal(None)
    return "".join(map(str, sections))


def _size(text: str) -> int:
    """Stored text holds no escape, so each one begins a colour code, which takes no room."""
    return len(text.encode(errors="replace")) - 4 * text.count("\x1b") - text.count("\x1b[3")
