"""Lists come a page at a time."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Generic, Protocol, TypeVar

from devtwin.model.errors import invalid
from devtwin.model.values import frozen

PAGE_SIZE = 50

T = TypeVar("T")
Row = TypeVar("Row", covariant=True)


class Rows(Protocol[Row]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Row]: ...


@frozen
class Page(Generic[T]):
    items: list[T]
    total: int
    #: The `offset` of the next page, if there is one.
    next_offset: int | None = None
    #: Why the list is empty, where that is not plain.
    reason: str | None = None


def page(
    rows: Rows[Row], view: Callable[[Row], T], limit: int, offset: int, empty: str | None = None
) -> Page[T]:
    """Only the rows on the page are viewed. A limit of 0 lifts the page size."""
    if limit < 0 or offset < 0:
        raise invalid("the limit and the offset cannot be negative")
    end = offset + limit if limit else len(rows)
    items = [view(row) for row in islice(rows, min(offset, len(rows)), min(end, len(rows)))]
    return Page(items, len(rows), end if end < len(rows) else None, None if rows else empty)
