"""Brings a checkpoint from the tips that it covers to later ones."""

from itertools import chain

from devtwin.model.events import LoggedEvent, ProjectBind, RecordAdd, RecordRevalidate
from devtwin.model.position import Position
from devtwin.store import layout
from devtwin.store.fold import Fold
from devtwin.store.lanes import Lanes
from devtwin.store.log import File, Log, Tips
from devtwin.store.reader import Reader, Reading
from devtwin.store.record_fold import most_uses
from devtwin.store.state import State

# No honest clock exceeds the number of entries. One far beyond it waits until the log has grown
# that far, so it neither wins every merge nor drags later clocks up. A fixed ceiling would not
# do: an entry just below it would leave no room for the next.
_CLOCK_SLACK = 1_000_000
# Decoded events take far more memory than what the fold makes of them.
_MOST_HELD = 1000


class RefoldError(Exception):
    """What was folded before must now be read otherwise. The checkpoint is spoilt."""


def fold_files(state: State, reader: Reader, added: list[File], *, at_once: bool = False) -> None:
    """A fold from nothing never fails `at_once`."""
    entries = [file for file in added if layout.is_entry(file.path)]
    state.entry_count += len(entries)
    entries += map(File._make, state.waiting)
    entries += (file for file in added if file.path.startswith(f"{layout.PRIVATE}log/"))
    readings, waiting, state.unfetched = [], [], 0
    held, is_first = 0, not state.tips
    for file in entries:
        readings.append(reading := _read(state, reader, file))
        if reading.waits and not layout.is_private(file.path):
            waiting.append(list(file))
            state.unfetched += reading.unfetched
        if (held := held + len(reading.events)) > _MOST_HELD and not at_once:
            _fold(state, reader, readings, is_first=is_first)
            if not reader.entries:
                reader.contents.clear()
            readings, held, is_first = [], 0, False
    _fold(state, reader, readings, is_first=is_first)
    state.waiting = sorted(waiting)
    Lanes(state).brought_up_to_date()


def note_rest(state: State, log: Log, tips: Tips, added: list[File]) -> None:
    """What the log says apart from its entries."""
    if tombstones := [file for file in added if file.path.startswith(layout.TOMBSTONES + "/")]:
        from devtwin.store.tombstones import Erased

        for path in Erased((file.path, log.read(file)) for file in tombstones):
            state.erased.set(path, True)
    formats = (log.read(file) or b"" for file in log.find(tips, layout.FORMAT_PATH))
    state.format_version = max((layout.format_version(data) or 0 for data in formats), default=0)
    unshared = log.unshared(tips)
    state.unshared = state.entry_count if unshared is None else unshared


def _read(state: State, reader: Reader, file: File) -> Reading:
    clock, _ = layout.entry_name(file.path) or (0, "")
    if clock > state.entry_count + _CLOCK_SLACK:
        reading = Reading([], "its clock is far ahead of the log", waits=True)
    else:
        reading = reader.entry(file)
        state.clock = max(state.clock, clock)
    state.problems.keep(f"{file.path} ({file.id[:7]})", reading.problem)
    if layout.is_private(file.path):
        for logged in reading.events:
            state.private_ids.set(logged.event.id, True)
            state.private_clock = max(logged.clock, state.private_clock)
    return reading


def _fold(state: State, reader: Reader, readings: list[Reading], *, is_first: bool) -> None:
    events = list(chain.from_iterable(reading.events for reading in readings))
    if state.clashes or any(type(each.event) is ProjectBind for each in events):
        from devtwin.store.scopes import Scopes, clashes_in

        if clashes := clashes_in(state, events):
            if not is_first:
                raise RefoldError
            state.clashes = clashes
        scopes = Scopes(state.clashes)
        events = list(chain.from_iterable(map(scopes.separated, readings)))
    Fold(state, reader.content).apply(_within_bounds(state, reader, events))


def _within_bounds(state: State, reader: Reader, events: list[LoggedEvent]) -> list[LoggedEvent]:
    """Of the events that name one large content, the first ones in the log's order count."""
    naming: dict[str, list[LoggedEvent]] = {}
    for logged in events:
        if type(event := logged.event) is RecordAdd or type(event) is RecordRevalidate:
            naming.setdefault(event.hash, []).append(logged)
    excess: set[Position] = set()
    for name, arrived in naming.items():
        if most := most_uses(reader.content(name)):
            uses = sorted({*state.uses[name], *(logged.order for logged in arrived)})
            excess.update(uses[most:])
            if not excess.isdisjoint(state.uses[name]):
                raise RefoldError
            state.uses.set(name, uses[:most])
            if uses[most:]:
                place = f"a use of the content {name[:12]}"
                state.problems.set(place, f"{most:,} others came first")
    return [logged for logged in events if logged.order not in excess] if excess else events
