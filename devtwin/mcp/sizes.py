"""Results that fit a context window, with a way to the rest."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from devtwin.briefing.context import REMINDER
from devtwin.model.errors import invalid
from devtwin.verbs.page import Page

T = TypeVar("T")

#: Claude Code refuses a result of over 25,000 tokens, and no token is shorter than a byte.
MOST_BYTES = 20_000
PAGE_ITEMS = 20
MOST_ITEMS = 100

# What a result's first and last lines leave for the rest.
_ROOM = MOST_BYTES - 1000
_LINE_CHARACTERS = 4000


class Listing(NamedTuple):
    text: str
    is_last: bool


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def page_size(limit: int) -> int:
    """As on the command line, 0 asks for all; here that is as many as fit."""
    return min(limit or MOST_ITEMS, MOST_ITEMS)


def listing(
    page: Page[T], offset: int, noun: str, entry: Callable[[T], str], also: str = ""
) -> Listing:
    """As much of the page as fits. `also` is what else the call for the next page needs."""
    if not page.total:
        reason = page.reason or f"no {noun}"
        return Listing(f"{reason[0].upper()}{reason[1:]}.", True)
    if not page.items:
        raise invalid(f"the offset {offset:,} is past the end: the total is {page.total:,}")
    entries: list[str] = []
    room = _ROOM
    for text in map(entry, page.items):
        if (room := room - size(text) - 1) < 0 and entries:
            break
        entries.append(text)
    end = offset + len(entries)
    head = f"{noun.capitalize()} {offset + 1:,}-{end:,} of {page.total:,}. {REMINDER}"
    rest = page.total - end
    more = [f"… {rest:,} more: repeat this call with offset {end}{also}"] if rest else []
    return Listing("\n".join([head, *entries, *more]), not rest)


def parts(text: str) -> list[str]:
    """The text in pieces that each fit. The rest of a line that had to be cut is a quotation."""
    pieces: list[list[str]] = [[]]
    room = _ROOM
    for whole in text.split("\n"):
        for start in range(0, len(whole) or 1, _LINE_CHARACTERS):
            line = "  > " * (start > 0) + whole[start : start + _LINE_CHARACTERS]
            if size(line) >= room:
                pieces.append([])
                room = _ROOM
            pieces[-1].append(line)
            room -= size(line) + 1
    return ["\n".join(lines) for lines in pieces]


def fitted(text: str) -> str:
    """The last guard, for a result that has no pages."""
    if size(text) <= MOST_BYTES:
        return text
    return f"{parts(text)[0]}\n… the rest did not fit; the tool show has each item in full"
