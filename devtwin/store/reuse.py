"""Bounds how often one large content is named, since the fold copies it each time.

Without a bound, a megabyte of events that all name one content would unfold into gigabytes.
"""

from functools import cache

from devtwin.model.events import LoggedEvent, RecordAdd, RecordContent, RecordRevalidate
from devtwin.model.position import Position
from devtwin.store.record_fold import Contents
from devtwin.store.state import State

NAMES_CONTENT = RecordAdd | RecordRevalidate
# No larger than the events that name it, give or take a small factor.
_SMALL = 2048
_SOURCE_BYTES = 200
_MOST_BYTES = 2 * 1024 * 1024
_LEAST_USES = 16


def most_uses(content: RecordContent) -> int | None:
    size = len(content.body) + sum(len(str(each)) + _SOURCE_BYTES for each in content.sources)
    return max(_LEAST_USES, _MOST_BYTES // size) if size > _SMALL else None


def within_bounds(
    state: State, events: list[LoggedEvent], contents: Contents
) -> list[LoggedEvent] | None:
    """The first uses in the log's order count. None if one that was folded no longer does."""
    bound = cache(lambda name: most_uses(contents(name)))
    arrived: dict[str, set[Position]] = {}
    for logged in events:
        if isinstance(logged.event, NAMES_CONTENT) and bound(logged.event.hash):
            arrived.setdefault(logged.event.hash, set()).add(logged.order)
    excess: set[Position] = set()
    for name, positions in arrived.items():
        uses, most = sorted(positions.union(state.uses[name])), bound(name)
        excess.update(uses[most:])
        if not excess.isdisjoint(state.uses[name]):
            return None
        state.uses.set(name, uses[:most])
        if uses[most:]:
            state.problems.set(f"a use of the content {name[:12]}", f"{most:,} others came first")
    return [logged for logged in events if logged.order not in excess] if excess else events
