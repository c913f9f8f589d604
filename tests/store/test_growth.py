"""A seeded search for well-formed entries that take more than linear work to fold and brief.

Nothing is timed. For each line of devtwin, it counts how often the line runs and how many bytes it
allocates, which also shows a copy or a sort that runs in C. Eight times the events must not cost
any line anything like 64 times as much.
"""

import json
import os
import random
import sys
import tracemalloc
from collections import Counter

import attrs
import pytest

import devtwin
from devtwin import DevtwinError, MemoryLog, Store, brief
from devtwin.model import codec
from devtwin.model.events import EVENT_TYPES
from devtwin.model.plain import camel
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.fold import Fold
from devtwin.store.lanes import Lanes
from devtwin.store.reader import Reader
from devtwin.store.state import State
from tests.sync.scenes import entry, record

SOURCE = os.path.dirname(devtwin.__file__)
FEW, MANY, WORST_RATIO = 16, 128, 32
SEEDS = range(int(os.environ.get("DEVTWIN_GROWTH_SEEDS", "3")))
DIGESTS = [record({"kind": "fact", "title": f"t{n}"}) for n in range(MANY + 2)]


def task(n):
    return f"tsk_{n:024x}"


def rec(n):
    return f"rec_{n:024x}"


def listed(make):
    return lambda n: [make(n)]


word = "w{}".format
comment = "com_{:024x}".format
#: Each field's nth value. Flags and fields that are not named here keep their default.
VALUES = {
    "num": lambda n: n + 1,
    "hash": lambda n: DIGESTS[n][1]["hash"],
    "replaces": lambda n: [DIGESTS[n][1]["hash"]],
    "project": lambda n: "default",
    "parent": task,
    "successor": rec,
    "undoes": listed(rec),
    "comment": comment,
    "corrects": listed(comment),
    "clock": int,
    "time": lambda n: "2027-01-01T00:00:00.000000Z",
    **dict.fromkeys(["answer", "existing", "synced", "rejects"], lambda n: True),
    **dict.fromkeys(["blocked_by", "add_blockers", "remove_blockers"], listed(task)),
    **dict.fromkeys(
        "tags add_tags remove_tags aliases takes claimants ties docs".split(), listed(word)
    ),
    **dict.fromkeys("title text note origin scope path assignee holder worktree by".split(), word),
}
PATTERNS = {
    "same": lambda n: 0,
    "own": lambda n: n,
    "next": lambda n: n + 1,
    "pair": lambda n: n // 2,
}


def events(kind, count, **patterns):
    """Events of a type, whose named fields follow those patterns."""
    name = task if kind.startswith("task") else rec if kind.startswith("record") else word
    fields = attrs.fields_dict(EVENT_TYPES[kind])
    required = {each: "same" for each in fields if fields[each].default is attrs.NOTHING}
    values = VALUES | {"id": name, "status": lambda n: "ready" if name is task else "observed"}
    chosen = {
        field: PATTERNS[how] for field, how in (required | patterns).items() if field in values
    }
    return [
        {"type": kind, **{camel(field): values[field](how(n)) for field, how in chosen.items()}}
        for n in range(count)
    ]


def cost(shapes, count):
    """By line: its runs, and the bytes that it allocates."""
    named = {kind.partition(".")[0] for kind, _ in shapes}
    items = [("task.create", {"id": "own", "num": "own"}), ("record.add", {"id": "own"})]
    items = [item for item in items if item[0].partition(".")[0] in named]
    listing = [{"type": "project.bind", "id": "default", "scope": "team"}]
    listing += [each for kind, how in shapes + items for each in events(kind, count, **how)]
    log = MemoryLog()
    files = {path: data for blob, _ in DIGESTS[: count + 2] for path, data in blob.items()}
    tips = log.append({}, files | (written := entry(*listing)), "")
    reader, store = Reader(log, tips), Store(log, identity="ana", scope="team")
    logged = reader.entry(*log.find(tips, *written)).events
    store.sync()
    runs, allocated, last = Counter(), Counter(), [None, 0]

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(SOURCE):
            return None
        allocated[last[0]] += tracemalloc.get_traced_memory()[1] - last[1]
        runs[line := (frame.f_code.co_filename, frame.f_lineno)] += 1
        if event == "return":
            line = (frame.f_back.f_code.co_filename, frame.f_back.f_lineno)
        tracemalloc.reset_peak()
        last[:] = line, tracemalloc.get_traced_memory()[0]
        return trace

    earlier = sys.gettrace()
    tracemalloc.start()
    sys.settrace(trace)
    try:
        Fold(state := State(Checkpoint()), reader.content).apply(logged)
        Lanes(state).brought_up_to_date()
        brief(store)
    finally:
        sys.settrace(earlier)
        tracemalloc.stop()
    return runs, allocated


def superlinear_lines(shapes):
    cost(shapes, 2)  # The first run also imports.
    (runs, allocated), (more_runs, more_allocated) = cost(shapes, FEW), cost(shapes, MANY)
    lines = {line for line in more_runs if more_runs[line] > WORST_RATIO * max(runs[line], FEW)}
    # A line that runs for each event, and copies more each time, is quadratic too.
    for line, count in more_runs.items():
        if count >= MANY // 2 and count > 4 * runs[line] > 0:
            growth = more_allocated[line] / count - allocated[line] / runs[line]
            lines |= {line} if growth > MANY and growth * count > 2 * MANY**2 else set()
    return sorted(f"{os.path.relpath(file, SOURCE)}:{line}" for file, line in lines)


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    """What is bounded must reach its bound within the few events, or it would seem to grow."""
    monkeypatch.setattr("devtwin.model.events.task_work._MOST_CLAIMS", 3)


KNOWN = {
    "records of one origin, and bindings of one project": [
        ("record.add", {"id": "own", "origin": "same"}),
        ("project.bind", {"path": "own"}),
    ],
    "tasks of one number, alias, parent and blocker": [
        ("task.create", {"id": "own", "aliases": "same", "parent": "same", "blocked_by": "same"})
    ],
    "tags, blockers, answers and claimants of one task": [
        ("task.edit", {"add_tags": "own", "add_blockers": "own"}),
        ("task.comment", {"comment": "own", "answer": "same", "corrects": "next"}),
        ("task.claim", {"holder": "own"}),
    ],
    "one successor, a chain and many bindings": [
        ("record.supersede", {"id": "next", "successor": "same"}),
        ("record.supersede", {"id": "own", "successor": "next", "existing": "same"}),
        ("record.revalidate", {"hash": "own", "replaces": "same"}),
    ],
}


@pytest.mark.parametrize("name", KNOWN)
def test_shapes_that_were_once_quadratic(name):
    assert superlinear_lines(KNOWN[name]) == []


def random_shape(chance, kind):
    while True:
        fields = [each for each in attrs.fields_dict(EVENT_TYPES[kind]) if each in {*VALUES, "id"}]
        how = {each: chance.choice(list(PATTERNS)) for each in fields if chance.random() < 0.7}
        try:
            codec.decode_event(events(kind, 4, **how)[-1])
        except DevtwinError:
            if chance.random() < 0.02:
                return []
        else:
            return [(kind, how)]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_shapes(seed):
    chance = random.Random(seed)
    kinds = chance.sample(sorted(EVENT_TYPES), 4)
    shapes = [shape for kind in kinds for shape in random_shape(chance, kind)]
    assert superlinear_lines(shapes) == [], shapes


def test_one_large_content_is_not_copied_for_each_event_that_names_it(monkeypatch):
    blob, add = record({"kind": "fact", "title": "large", "body": "x" * 200_000})
    adds = [add | {"id": rec(n), "project": "default"} for n in range(300)]
    store = Store(MemoryLog(), identity="ana")
    for part, clock in ((adds[10:], 9), (adds[:10], 5)):
        store.log.append(store.log.tips(), blob | entry(*part, clock=clock), "")
        store.sync()
    assert sorted(store.state.live_cards) == [rec(n) for n in range(16)]
    again = store.board.fold_from_nothing(store.state.tips)
    assert store.state.checkpoint.contents() == again.contents()
    copy = json.dumps(
        {"command": "record add", "title": "t", "kind": "fact", "body": "y" * 200_000}
    )
    monkeypatch.setattr("devtwin.model.ids.salt", lambda: None)
    with pytest.raises(DevtwinError, match="16 exact copies"):
        store.batch("\n".join([copy] * 17))


def test_the_search_notices_a_copy_that_is_made_in_c(monkeypatch):
    store_card = Fold._store_card

    def store_shared_each_time(fold, *card):
        store_card(fold, *card)
        fold._store_shared()

    monkeypatch.setattr(Fold, "_store_card", store_shared_each_time)
    shapes = [("task.create", {"id": "own", "num": "own", "aliases": "same"})]
    assert any(line.startswith("store/tables.py") for line in superlinear_lines(shapes))
