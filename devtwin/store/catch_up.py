"""Brings a checkpoint from the tips that it covers to later ones."""

from devtwin.model.events import LoggedEvent
from devtwin.store import layout
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.fold import Fold
from devtwin.store.log import File, Log, Tips
from devtwin.store.reader import Reader, Written
from devtwin.store.state import Facts, State
from devtwin.store.tombstones import Erased, is_tombstone

# No honest clock exceeds the number of entries. One far beyond it waits until the log has grown
# that far, so it neither wins every merge nor drags later clocks up. A fixed ceiling would not
# do: an entry just below it would leave no room for the next.
_CLOCK_SLACK = 1_000_000


def catch_up(
    log: Log, checkpoint: Checkpoint, tips: Tips, added: list[File], written: Written | None = None
) -> None:
    state = State(checkpoint)
    facts = state.facts
    before = dict(facts)
    entries = [file for file in added if layout.is_entry(file.path)]
    facts["entries"] = facts.get("entries", 0) + len(entries)

    reader = Reader(log, tips, written)
    events, waiting, unfetched = [], [], 0
    for file in entries + [File(*pair) for pair in facts.get("waiting", [])]:
        clock, _ = layout.entry_name(file.path) or (0, "")
        if clock > facts["entries"] + _CLOCK_SLACK:
            waiting.append(list(file))
            _note(state, file, "its clock is far ahead of the log")
            continue
        facts["clock"] = max(state.clock, clock)
        reading = reader.entry(file)
        events += reading.events
        _note(state, file, reading.problem)
        if reading.waits:
            waiting.append(list(file))
        unfetched += reading.unfetched
    events += _private_events(state, reader, added)
    Fold(state, reader.content).apply(events)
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


def _private_events(state: State, reader: Reader, added: list[File]) -> list[LoggedEvent]:
    events = []
    for file in added:
        if file.path.startswith(f"{layout.PRIVATE}log/"):
            reading = reader.entry(file)
            events += reading.events
            _note(state, file, reading.problem)
    for logged in events:
        state.private_ids.set(logged.event.id, True)
        state.facts["private_clock"] = max(logged.clock, state.facts.get("private_clock", 0))
    return events


def _note(state: State, file: File, problem: str | None) -> None:
    key = f"{file.path} ({file.id[:7]})"
    if problem:
        state.problems.set(key, problem)
    else:
        state.problems.discard(key)
