"""A cursor names the tips that someone has seen. What is new is a set difference from them."""

from devtwin.model.errors import invalid
from devtwin.store.state import State

_PREFIX = "c1"


def cursor_of(state: State) -> str:
    return ".".join([_PREFIX, *sorted(set(state.tips.values()))])


def tips_of(cursor: str) -> list[str]:
    prefix, *tips = cursor.split(".")
    if prefix != _PREFIX or not all(tip.isascii() and tip.isalnum() for tip in tips):
        raise invalid(f"{cursor[:40]!r} is not a cursor; pass the `cursor` of an earlier brief")
    return tips
