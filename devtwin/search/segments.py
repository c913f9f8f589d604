"""A segment is an inverted index of some items: for each word, where it occurs.

It is written once. Its items are known by their numbers in it, and a query loads only the pages
that hold its words.
"""

from array import array
from binascii import a2b_base64, b2a_base64
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache, cached_property, partial
from itertools import chain, repeat
from operator import add, rshift
from typing import NamedTuple

from devtwin.model.record import RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.names import paths_named
from devtwin.search.words import Phrase, stems_of
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import Table

Card = TaskCard | RecordCard
# An occurrence is one number of 32 bits: the item's number, then the word's position in the item.
_POSITION_BITS = 16
MOST_ITEMS = 2**_POSITION_BITS
_LAST_POSITION = 2**_POSITION_BITS - 1
_WORDS_PER_PAGE, _MOST_PAGES = 4000, 256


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
    versions: Sequence[int]
    #: The part of its table that each one's card is in.
    parts: Sequence[int]
    #: How many words each has.
    lengths: Sequence[int]
    #: The numbers of the items in each project, and of those that cite each path.
    by_project: dict[str, str]
    by_cited_path: dict[str, str]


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
        # Words that start alike are kept together, so that one page answers for a word's start.
        self._groups = Table(checkpoint, f"{name} words ", header.pages, dict[str, str])
        self._loaded: dict[str, Sequence[int]] = {}

    @cached_property
    def items(self) -> Items:
        items = self._items.get("")
        assert items
        return items

    def holders(self, zone: Zone, phrase: Phrase) -> Iterator[int]:
        """An item's number for each time that the phrase stands in it."""
        found: Iterable[int] = self._occurrences(zone, phrase[0])
        for stem in phrase[1:]:
            following = self._occurrences(zone, stem)
            found = set(map(add, found, repeat(1))).intersection(following) if following else ()
        return _item_numbers(found)

    def holders_by_start(self, zone: Zone, start: str) -> Iterator[int]:
        """The same for every word that starts with those two or more letters."""
        group = self._groups.get(_group_of(zone, start)) or {}
        found = (unpacked(each) for word, each in group.items() if word.startswith(start))
        return _item_numbers(chain.from_iterable(found))

    def naming(self, path: str) -> list[str]:
        """The ids of the items that name a path, its end or something in it, in their order."""
        steps = path.split("/")
        ends = (self.holders(Zone.PATH, ("/".join(steps[n:]),)) for n in range(len(steps)))
        numbers = set(self.holders_by_start(Zone.PATH, f"{path}/")).union(*ends)
        return [self.items.ids[number] for number in sorted(numbers - self.hidden)]

    def _occurrences(self, zone: Zone, word: str) -> Sequence[int]:
        if (key := zone + word) not in self._loaded:
            group = self._groups.get(_group_of(zone, word)) or {}
            self._loaded[key] = unpacked(group.get(word, ""))
        return self._loaded[key]

    def clear(self) -> None:
        self._items.clear()
        self._groups.clear()

    @classmethod
    def written(
        cls, checkpoint: Checkpoint, name: str, state: State, cards: Sequence[tuple[Card, int]]
    ) -> "Segment":
        """Of at most `MOST_ITEMS` cards, each with its part."""
        words, lengths = _inverted(state, [card for card, _ in cards])
        by_project, by_cited_path = _new_lists(), _new_lists()
        for number, (card, _) in enumerate(cards):
            by_project[card.project].append(number)
            for place in card.places if isinstance(card, RecordCard) else ():
                by_cited_path[place.path].append(number)
        groups = defaultdict[str, dict[str, str]](dict)
        for zone, lists in words.items():
            for word, occurrences in _packed(lists).items():
                groups[_group_of(zone, word)][word] = occurrences
        pages = min(1 + sum(lengths) // _WORDS_PER_PAGE, _MOST_PAGES)
        self = cls(checkpoint, name, Header(pages, len(cards), sum(lengths)))
        self.clear()
        for key, group in groups.items():
            self._groups.set(key, group)
        ids, versions = [card.id for card, _ in cards], [card.version for card, _ in cards]
        parts = [part for _, part in cards]
        self._items.set(
            "", Items(ids, versions, parts, lengths, _packed(by_project), _packed(by_cited_path))
        )
        return self


_Lists = defaultdict[str, "array[int]"]


def _new_lists() -> _Lists:
    return defaultdict(partial(array, "I"))


def _inverted(state: State, cards: Sequence[Card]) -> tuple[dict[Zone, _Lists], list[int]]:
    """Each zone's occurrences by word, and each item's length."""
    from devtwin.search.fields import fields_of

    words, lengths = {zone: _new_lists() for zone in Zone}, []
    # Most of what stands between two spaces has stood in an earlier text.
    stems = cache(stems_of)

    def appenders(zone: Zone, piece: str) -> list[Callable[[int], None]]:
        paths = paths_named(piece) if zone == Zone.TEXT else ()
        lists = [words[zone][s] for s in stems(piece)] + [words[Zone.PATH][p] for p in paths]
        return [each.append for each in lists]

    title, author, text = (
        cache(partial(appenders, z)) for z in (Zone.TITLE, Zone.AUTHOR, Zone.TEXT)
    )
    for number, card in enumerate(cards):
        *texts, authors = [field.text for field in fields_of(state, card)]
        first = number << _POSITION_BITS
        _note_words(title, texts[0], first)
        _note_words(author, authors, first)
        lengths.append(_note_words(text, " ".join(texts), first))
    return words, lengths


def _note_words(
    appenders: Callable[[str], list[Callable[[int], None]]], text: str, first: int
) -> int:
    """Returns how many there are. Those beyond the last position all get that one."""
    occurrence, last = first, first + _LAST_POSITION
    for piece in text.split():
        for append in appenders(piece):
            append(occurrence if occurrence < last else last)
            occurrence += 1
    return occurrence - first


def _group_of(zone: Zone, word: str) -> str:
    return zone + word[:2]


def _item_numbers(occurrences: Iterable[int]) -> Iterator[int]:
    return map(rshift, occurrences, repeat(_POSITION_BITS))


def _packed(lists: _Lists) -> dict[str, str]:
    return {key: b2a_base64(numbers, newline=False).decode() for key, numbers in lists.items()}


def unpacked(numbers: str) -> Sequence[int]:
    return array("I", a2b_base64(numbers))
