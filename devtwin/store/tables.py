"""Typed mappings over a checkpoint's pages."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from typing import Any, Generic, TypeVar
from zlib import crc32

from devtwin.model.convert import Converter, converter
from devtwin.store.checkpoint import Checkpoint, Page

T = TypeVar("T")
# Beyond this many changes to one set, sorting it again is quicker than inserting each.
_MOST_INSERTIONS = 8


class Table(Generic[T]):
    """A mapping from text to values of one type, spread over a fixed number of pages."""

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int, kind: type[T]) -> None:
        self._checkpoint, self._name, self._count, self._kind = checkpoint, name, pages, kind

    @cached_property
    def _converter(self) -> Converter:
        return converter(self._kind)

    def _page_of(self, key: str) -> str:
        if self._count == 1:
            return self._name + "0"
        return f"{self._name}{crc32(key.encode('utf-8', 'replace')) % self._count}"

    def _page_names(self) -> list[str]:
        return [f"{self._name}{number}" for number in range(self._count)]

    def _pages(self) -> Iterator[Page]:
        return map(self._checkpoint.page, self._page_names())

    def _stored(self, key: str) -> Any:
        return self._checkpoint.page(self._page_of(key)).get(key)

    def _store(self, key: str, data: object) -> None:
        self._checkpoint.page_to_change(self._page_of(key))[key] = data

    def __contains__(self, key: str) -> bool:
        return self._stored(key) is not None

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._pages())

    def __len__(self) -> int:
        return sum(map(len, self._pages()))

    def get(self, key: str) -> T | None:
        data = self._stored(key)
        return None if data is None else self._converter.load(data)

    def set(self, key: str, value: T) -> None:
        self._store(key, value if self._converter.is_native else self._converter.dump(value))

    def discard(self, key: str) -> None:
        if key in self:
            del self._checkpoint.page_to_change(self._page_of(key))[key]

    def clear(self) -> None:
        for name in self._page_names():
            self._checkpoint.page_to_change(name).clear()

    def checksum(self) -> int | None:
        """The same for as long as its values are. None unless they are all saved."""
        return self._checksum_of(self._page_names())

    def in_parts(self, count: int) -> Iterator[tuple[int | None, Callable[[], list[T]]]]:
        """Each part's checksum, and a function that loads its values."""
        every = self._page_names()
        for names in (every[start::count] for start in range(count)):
            yield self._checksum_of(names), partial(self._values_on, names)

    def _checksum_of(self, names: list[str]) -> int | None:
        sums = list(map(self._checkpoint.checksum, names))
        return None if None in sums else crc32(b"%a" % sums)

    def _values_on(self, names: list[str]) -> list[T]:
        return list(chain.from_iterable(self._checkpoint.loaded(n, self._load) for n in names))

    def _load(self, page: Page) -> list[T]:
        _, load, _, load_many = self._converter
        return list(load_many(page.values()) if load_many and page else map(load, page.values()))

    def values(self) -> list[T]:
        return self._values_on(self._page_names())

    def items(self) -> list[tuple[str, T]]:
        return list(zip(self, self.values(), strict=True))


class ListTable(Table[Sequence[T]]):
    """A table of lists, in which a missing key has an empty one."""

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int, member: type[T]) -> None:
        super().__init__(checkpoint, name, pages, Sequence[member])  # type: ignore[valid-type, type-abstract]

    def __getitem__(self, key: str) -> Sequence[T]:
        return self.get(key) or ()

    def extend(self, key: str, members: Sequence[T]) -> None:
        """Add to the end of a list, without converting what it holds already."""
        self._store(key, [*(self._stored(key) or ()), *self._converter.dump(members)])


class SetTable(ListTable[str]):
    """A table of sorted sets of text."""

    def __init__(self, checkpoint: Checkpoint, name: str, pages: int) -> None:
        super().__init__(checkpoint, name, pages, str)
        self._waiting: dict[str, dict[str, bool]] | None = None

    def include(self, key: str, member: str) -> bool:
        """Add a member, and say whether it is new there."""
        return self._change(key, member, True)

    def exclude(self, key: str, member: str) -> None:
        self._change(key, member, False)

    @contextmanager
    def changed_at_once(self) -> Iterator[None]:
        """Store each set only when the block ends, and not once for each of its members."""
        self._waiting = {}
        try:
            yield
        finally:
            waiting, self._waiting = self._waiting, None
            for key, changes in waiting.items():
                self._store_changes(key, changes)

    def _change(self, key: str, member: str, belongs: bool) -> bool:
        members = self[key]
        place = bisect_left(members, member)
        changes = {} if self._waiting is None else self._waiting.setdefault(key, {})
        belonged = changes.get(member, member in members[place : place + 1])
        changes[member] = belongs
        if self._waiting is None:
            self._store_changes(key, changes)
        return belonged != belongs

    def _store_changes(self, key: str, changes: dict[str, bool]) -> None:
        members = list(self[key])
        if len(changes) > _MOST_INSERTIONS:
            members = sorted(each for each in {*members, *changes} if changes.get(each, True))
        else:
            for member, belongs in changes.items():
                place = bisect_left(members, member)
                end = place + (member in members[place : place + 1])
                members[place:end] = [member] * belongs
        if not members:
            self.discard(key)
        elif members != self[key]:
            self._store(key, members)
