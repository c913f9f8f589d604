"""A segment is an inverted index of some items: for each word, where it occurs.

It is written once. Its items are known by their numbers in it, and a query loads only the pages
that hold its words.
"""

import sys
from array import array
from binascii import a2b_base64, b2a_base64
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias
from zlib import crc32

from devtwin.model.record import RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.words import Phrase
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import ListTable, Table

Card = TaskCard | RecordCard
Numbers: TypeAlias = "array[int]"
# An occurrence is one number of 32 bits: the item's number, then the word's position in the item.
POSITION_BITS = 16
MOST_ITEMS = 2**POSITION_BITS


class FieldName(StrEnum):
    ID = "id"
    TITLE = "title"
    BODY = "body"
    COMMENT = "comment"
    NOTE = "note"
    TAGS = "tags"
    SOURCES = "sources"
    EARLIER_TITLE = "earlier title"
    AUTHOR = "author"


class Field(NamedTuple):
    name: FieldName
    text: str
    comment_id: str | None = None


class Zone(StrEnum):
    """Where in an item a word stands."""

    TITLE = "t"
    #: The title again, and all the rest but the authors.
    TEXT = "x"
    AUTHOR = "a"
    #: A word of the text that looks like a path, as it is written.
    PATH = "p"


class Items(NamedTuple):
    """By column, which loads quicker than by row."""

    ids: Sequence[str]
    #: Each one's `stamp_of`, and the part of its table that its card is in. Both are packed.
    stamps: str
    parts: str
    #: How many words each has.
    lengths: Sequence[int]
    #: The numbers of the items in each project, packed.
    by_project: dict[str, str]


class Citation(NamedTuple):
    """A `CitedPath`, with the numbers of the records that have it."""

    path: str
    checksum: int | str | None
    numbers: Sequence[int]


class Header(NamedTuple):
    pages: int
    size: int
    words: int
    #: The items that have since changed or left.
    outdated: Sequence[int] = ()


class Segment:
    def __init__(self, checkpoint: Checkpoint, name: str, header: Header) -> None:
        self.header = header
        #: The items that a query passes over.
        self.hidden = set(header.outdated)
        self._items = Table(checkpoint, f"{name} items ", 1, Items)
        self._citations = ListTable(checkpoint, f"{name} citations ", 1, Citation)
        #: For the passages of hits, so that a search need not load the code for events.
        self.fields = ListTable(checkpoint, f"{name} fields ", header.pages, Field)
        # Words that start alike are kept together, so that one page answers for a word's start.
        self._groups = Table(checkpoint, f"{name} words ", header.pages, dict[str, str])
        self._loaded: dict[str, Numbers] = {}

    @cached_property
    def items(self) -> Items:
        items = self._items.get("")
        assert items
        return items

    def holders(self, zone: Zone, phrase: Phrase) -> Iterable[int]:
        """An item's number for each time that the phrase stands in it."""
        found = self._occurrences(zone, phrase[0])
        for stem in phrase[1:]:
            found = _in_a_row(found, self._occurrences(zone, stem)) if found else found
        return _item_numbers(found)

    def holders_by_start(self, zone: Zone, start: str, but: str = "") -> Iterator[int]:
        """The same for every word that starts with those two or more letters, but for one."""
        group = self._groups.get(_group_of(zone, start)) or {}
        found = (unpacked(group[word]) for word in group if word.startswith(start) and word != but)
        return chain.from_iterable(map(_item_numbers, found))

    def naming(self, path: str) -> list[str]:
        """The ids of the items that name a path, its end or something in it, in their order."""
        steps = path.split("/")
        ends = (self.holders(Zone.PATH, ("/".join(steps[n:]),)) for n in range(len(steps)))
        numbers = set(self.holders_by_start(Zone.PATH, f"{path}/")).union(*ends)
        return self._ids(numbers)

    def citing(self, fits: Callable[[str, int | str | None], bool]) -> list[str]:
        """The ids of the records that cite a path and checksum which fit."""
        found = (numbers for path, checksum, numbers in self._citations[""] if fits(path, checksum))
        return self._ids(set(chain.from_iterable(found)))

    def _ids(self, numbers: set[int]) -> list[str]:
        return [self.items.ids[number] for number in sorted(numbers - self.hidden)]

    def _occurrences(self, zone: Zone, word: str) -> Numbers:
        if (key := zone + word) not in self._loaded:
            group = self._groups.get(_group_of(zone, word)) or {}
            self._loaded[key] = unpacked(group.get(word, ""))
        return self._loaded[key]

    def clear(self) -> None:
        for table in (self._items, self._citations, self.fields, self._groups):
            table.clear()

    def store(
        self,
        items: Items,
        words: Mapping[Zone, Mapping[str, Iterable[int]]],
        citations: list[Citation],
        fields: list[list[Field]],
    ) -> None:
        groups = defaultdict[str, dict[str, str]](dict)
        for zone, lists in words.items():
            for word, occurrences in lists.items():
                groups[_group_of(zone, word)][word] = packed(occurrences)
        self.clear()
        self._items.set("", items)
        self._citations.set("", citations)
        for item, texts in zip(items.ids, fields, strict=True):
            self.fields.set(item, texts)
        for key, group in groups.items():
            self._groups.set(key, group)


def stamp_of(card: Card) -> int:
    """The same while its texts are. Its version is not enough, since a write can be taken back."""
    time = card.updated_at if isinstance(card, TaskCard) else card.created_at
    return crc32(f"{card.version} {card.project} {time} {card.title}".encode(errors="replace"))


def _group_of(zone: Zone, word: str) -> str:
    return zone + word[:2]


def _in_a_row(before: Numbers, after: Numbers) -> Numbers:
    """Those of `after` that directly follow one of `before`. The shorter is made a set."""
    if len(before) <= len(after):
        return array("I", {each + 1 for each in before}.intersection(after))
    return array("I", [each + 1 for each in {each - 1 for each in after}.intersection(before)])


def _item_numbers(occurrences: Numbers) -> Sequence[int]:
    """The upper half of each, which a slice gives with no arithmetic."""
    return array("H", occurrences.tobytes())[sys.byteorder == "little" :: 2]


def packed(numbers: Iterable[int]) -> str:
    return b2a_base64(array("I", numbers), newline=False).decode()


def unpacked(numbers: str) -> Numbers:
    return array("I", a2b_base64(numbers))
