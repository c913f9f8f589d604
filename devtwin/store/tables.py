"""Typed mappings over a checkpoint's pages."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Generic, TypeVar
from zlib import crc32

from devtwin.model.convert import Load, dumps, load_all, loader
from devtwin.store.checkpoint import Checkpoint, Page

T = TypeVar("T")
# Beyond this many changes to one set, sorting it again is quicker than inserting each.
_MOST_INSERTIONS = 8
_parse = json.JSONDecoder().raw_decode


class Table(Generic[T]):
    """A mapping from text to values of one type, spread over a fixed number of pages.

    A value is encoded only when the checkpoint is saved, so it must not change once it is set.
    """

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int, kind: type[T]) -> None:
        self._checkpoint, self._name, self._count, self._kind = checkpoint, name, pages, kind

    @cached_property
    def _load(self) -> Load:
        return loader(self._kind)

    @cached_property
    def _names(self) -> Sequence[str]:
        return _page_names(self._name, self._count)

    def _page_of(self, key: str) -> str:
        if self._count == 1:
            return self._names[0]
        return self._names[crc32(key.encode("utf-8", "replace")) % self._count]

    def __contains__(self, key: str) -> bool:
        return key in self._checkpoint.page(self._page_of(key))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._checkpoint.page, self._names))

    def __len__(self) -> int:
        return sum(map(len, map(self._checkpoint.page, self._names)))

    def get(self, key: str) -> T | None:
        data = self._checkpoint.page(self._page_of(key)).get(key)
        return None if data is None else self._load(data)

    def set(self, key: str, value: T) -> None:
        self._checkpoint.page_to_change(self._page_of(key))[key] = value

    def keep(self, key: str, value: T | None) -> None:
        """Set a value, unless it is empty: then the key goes."""
        if value:
            self.set(key, value)
        else:
            self.discard(key)

    def discard(self, key: str) -> None:
        if key in self:
            del self._checkpoint.page_to_change(self._page_of(key))[key]

    def clear(self) -> None:
        for name in self._names:
            self._checkpoint.page_to_change(name).clear()

    def checksum(self) -> int | None:
        """The same for as long as its values are. None unless they are all saved."""
        return self._checksum_of(self._names)

    def in_parts(self, count: int) -> Iterator[tuple[int | None, Callable[[], list[T]]]]:
        """Each part's checksum, and a function that loads its values."""
        for names in (self._names[start::count] for start in range(count)):
            yield self._checksum_of(names), partial(self._values_on, names)

    def pages(self) -> Iterator[tuple[int | None, Callable[[], Page]]]:
        """Each page's checksum, and a function that gives the page as it is stored."""
        kept = self._checkpoint
        return ((kept.checksum(name), partial(kept.page, name)) for name in self._names)

    def _checksum_of(self, names: Sequence[str]) -> int | None:
        sums = list(map(self._checkpoint.checksum, names))
        return None if None in sums else crc32(b"%a" % sums)

    def _values_on(self, names: Sequence[str]) -> list[T]:
        return list(chain.from_iterable(self._checkpoint.loaded(n, self._load_page) for n in names))

    def _load_page(self, page: Page) -> list[T]:
        return load_all(self._kind, page.values())

    def values(self) -> list[T]:
        return self._values_on(self._names)

    def items(self) -> list[tuple[str, T]]:
        return list(zip(self, self.values(), strict=True))


@cache
def _page_names(table: str, count: int) -> list[str]:
    return [f"{table}{number}" for number in range(count)]


class PackedTable(Table[T]):
    """Each value is kept as one text, which costs little in time or memory until it is loaded."""

    @cached_property
    def _load(self) -> Load:
        load, just_packed = loader(self._kind), self._checkpoint.just_packed
        return lambda text: just_packed.get(text) or load(_parse(text)[0])

    def _load_page(self, page: Page) -> list[T]:
        return list(map(self._load, page.values()))

    def set(self, key: str, value: T) -> None:
        self._checkpoint.page_to_change(self._page_of(key))[key] = text = dumps(value)
        if self._checkpoint.path:
            self._checkpoint.just_packed[text] = value

    def text(self, key: str) -> str:
        text: str = self._checkpoint.page(self._page_of(key)).get(key, "")
        return text


class ListTable(Table[Sequence[T]]):
    """A table of lists, in which a missing key has an empty one."""

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int, member: type[T]) -> None:
        super().__init__(checkpoint, name, pages, Sequence[member])  # type: ignore[valid-type, type-abstract]

    def __getitem__(self, key: str) -> Sequence[T]:
        return self.get(key) or ()


class SetTable(ListTable[str]):
    """A table of sorted sets of text."""

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int) -> None:
        super().__init__(checkpoint, name, pages, str)

    def change(self, key: str, belongs: Mapping[str, bool]) -> tuple[int, int]:
        """Put members in or take them out. Returns the set's size before and after."""
        before = self[key]
        if not before or len(belongs) > _MOST_INSERTIONS:
            members = sorted([each for each in {*before, *belongs} if belongs.get(each, True)])
        else:
            members = list(before)
            for member, is_in in belongs.items():
                place = bisect_left(members, member)
                members[place : place + (member in members[place : place + 1])] = [member] * is_in
        if members != list(before):
            self.keep(key, tuple(members))
        return len(before), len(members)
