"""However an entry is laid out, it means what a JSON parser makes of it."""

import json

import pytest

from devtwin import MemoryLog, Store
from devtwin.model.codec import parse, serialise
from devtwin.store.reader import Reader
from tests.sync.scenes import creation, named

HEAD = '{"clock":50,"actor":"eve","time":"2027-01-31T09:30:00.000000Z"'
ONE, TWO = (serialise(creation(title, n)).decode() for n, title in enumerate(("one", "two"), 1))
TRICKY = serialise(creation('],"events":[{"type":"x"}]}', 3)).decode()


@pytest.mark.parametrize(
    "text",
    [
        f'{HEAD},"events":[{ONE},{TWO},{TRICKY}]}}\n',
        f'{HEAD},"events":[]}}\n',
        f'{HEAD},"events":[{ONE}, {TWO}]}}\n',
        f'{HEAD},"events":[{ONE.replace(",", "," + chr(10))}]}}\n',
        f'{HEAD},"events":[{ONE}],"events":[{TWO}]}}\n',
        f'{HEAD},"events":[{ONE}],"actor":"ben","later":[{TWO}]}}\n',
        f'{HEAD},"later":{{"a":1,"events":[{ONE}]}},"events":[{TWO}]}}\n',
    ],
    ids=["plain", "empty", "spaced", "lines", "two lists", "more after", "a list inside"],
)
def test_each_event_is_read_with_its_own_text(text):
    store, entry = Store(MemoryLog(), identity="ana"), json.loads(text)
    tips = store.log.append({}, files := named(text.encode(), 50), "")
    events = Reader(store.log, tips).entry(*store.log.find(tips, *files)).events
    assert [parse(each.text) for each in events] == entry["events"]
    assert [(each.actor, each.event.title) for each in events] == [
        (entry["actor"], each["title"]) for each in entry["events"]
    ]
    state = store.board.refresh()
    assert [state.history(each.event.id) for each in events] == [[each] for each in events]


@pytest.mark.parametrize("events", [f"{ONE},", f"{ONE}{TWO}", f",{ONE}", f"{ONE}]"])
def test_what_is_not_json_is_not_read_in_part(events):
    log = MemoryLog()
    tips = log.append({}, files := named(f'{HEAD},"events":[{events}]}}\n'.encode(), 50), "")
    reading = Reader(log, tips).entry(*log.find(tips, *files))
    assert (reading.events, reading.problem.startswith("not valid JSON")) == ([], True)
