"""Brings a checkpoint from the tips that it covers to later ones."""

from itertools import chain

from devtwin.store import layout
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.fold import Fold
from devtwin.store.lanes import Lanes
from devtwin.store.log import File, Log, Tips
from devtwin.store.reader import Reader, Reading, Written
from devtwin.store.reuse import within_bounds
from devtwin.store.scopes import Scopes, bindings_in
from devtwin.store.state import Facts, State
from devtwin.store.tombstones import Erased, is_tombstone

# No honest clock exceeds the number of entries. One far beyond it waits until the log has grown
# that far, so it neither wins every merge nor drags later clocks up. A fixed ceiling would not
# do: an entry just below it would leave no room for the next.
_CLOCK_SLACK = 1_000_000
# Decoded events take far more memory than what the fold makes of them.
_MOST_HELD = 5000


def catch_up(
    log: Log,
    checkpoint: Checkpoint,
    tips: Tips,
    added: list[File],
    written: Written | None = None,
    *,
    at_once: bool = False,
) -> bool:
    """False if what was folded before must now be read otherwise. The checkpoint is then spoilt.

    A fold from nothing always succeeds `at_once`.
    """
    state = State(checkpoint)
    facts = state.facts
    before = dict(facts)
    entries = [file for file in added if layout.is_entry(file.path)]
    facts["entries"] = facts.get("entries", 0) + len(entries)

    reader = Reader(log, tips, written)
    readings, waiting, unfetched = [], [], 0
    held, is_first = 0, not before.get("tips")
    for file in entries + [File(*pair) for pair in facts.get("waiting", [])]:
        clock, _ = layout.entry_name(file.path) or (0, "")
        if clock > facts["entries"] + _CLOCK_SLACK:
            waiting.append(list(file))
            _note(state, file, "its clock is far ahead of the log")
            continue
        facts["clock"] = max(state.clock, clock)
        readings.append(reading := reader.entry(file))
        _note(state, file, reading.problem)
        if reading.waits:
            waiting.append(list(file))
        unfetched += reading.unfetched
        if (held := held + len(reading.events)) > _MOST_HELD and not at_once:
            if not _fold(state, reader, readings, is_first=is_first):
                return False
            reader, readings, held, is_first = Reader(log, tips, written), [], 0, False
    readings += _private_readings(state, reader, added)
    if not _fold(state, reader, readings, is_first=is_first):
        return False
    tombstones = (f for f in added if is_tombstone(f.path) and not layout.is_private(f.path))
    for path in Erased((file.path, log.read(file)) for file in tombstones):
        state.erased.set(path, True)

    formats = (log.read(file) or b"" for file in log.find(tips, layout.FORMAT_PATH))
    unshared = log.unshared(tips)
    facts |= Facts(
        tips=tips,
        waiting=sorted(waiting),
        unfetched=unfetched,
        format=max((layout.format_version(data) or 0 for data in formats), default=0),
        unshared=facts["entries"] if unshared is None else unshared,
    )
    if facts != before:
        checkpoint.save()
    return True


def _fold(state: State, reader: Reader, readings: list[Reading], *, is_first: bool) -> bool:
    if not _note_clashes(state, readings, is_first=is_first):
        return False
    scopes = Scopes(state.facts.get("clashes", {}))
    events = list(chain.from_iterable(map(scopes.separated, readings)))
    if (counting := within_bounds(state, events, reader.content)) is None:
        return False
    Fold(state, reader.content).apply(counting)
    Lanes(state).brought_up_to_date()
    return True


def _private_readings(state: State, reader: Reader, added: list[File]) -> list[Reading]:
    readings = []
    for file in added:
        if file.path.startswith(f"{layout.PRIVATE}log/"):
            readings.append(reading := reader.entry(file))
            _note(state, file, reading.problem)
            for logged in reading.events:
                state.private_ids.set(logged.event.id, True)
                state.facts["private_clock"] = max(
                    logged.clock, state.facts.get("private_clock", 0)
                )
    return readings


def _note_clashes(state: State, readings: list[Reading], *, is_first: bool) -> bool:
    """Note the project ids that are bound in several scopes. Only a first fold can."""
    for project, bindings in bindings_in(readings).items():
        scopes = {scope for scope, _ in bindings} | {each.scope for each in state.folders[project]}
        if len(scopes) > 1 or project in state.facts.get("clashes", {}):
            if not is_first:
                return False
            state.facts.setdefault("clashes", {})[project] = bindings
    return True


def _note(state: State, file: File, problem: str | None) -> None:
    key = f"{file.path} ({file.id[:7]})"
    if problem:
        state.problems.set(key, problem)
    else:
        state.problems.discard(key)
