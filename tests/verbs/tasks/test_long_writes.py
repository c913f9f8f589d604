"""Many steps in one write: each sees the ones before it, and none costs more for them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtwin import DevtwinError, MemoryLog, Store
from devtwin.store.tables import Table


def lines(*commands):
    return "\n".join(map(json.dumps, commands))


_TASK = st.integers(1, 6)
_EDITS = st.one_of(
    st.fixed_dictionaries({"blocked_by": st.lists(_TASK, min_size=1, max_size=1)}),
    st.fixed_dictionaries({"unblock": st.lists(_TASK, min_size=1, max_size=1)}),
    st.fixed_dictionaries({"parent": _TASK | st.just("none")}),
    st.fixed_dictionaries({"status": st.sampled_from(["backlog", "ready", "done"])}),
    st.fixed_dictionaries({"priority": st.sampled_from(["high", "low"])}),
    st.fixed_dictionaries({"defer": st.sampled_from(["+1d", "none"])}),
)


@settings(max_examples=60)
@given(st.lists(st.none() | st.tuples(_TASK, _EDITS), min_size=10, max_size=30))
def test_within_one_write_the_next_task_is_always_the_top_of_ready(steps):
    store = Store(MemoryLog(), "ana")
    with store.write():
        for _ in range(6):
            store.create("t")
        for step in steps:
            if step is None and (ready := store.ready().items):
                assert store.claim().id == ready[0].id
            elif step:
                try:
                    store.edit(step[0], **step[1])
                except DevtwinError as error:
                    assert error.code == "DEVTWIN_CYCLE"
    assert store.my_brief().conflicts == []


_ADD, _NEXT = {"command": "task add", "title": "t"}, {"command": "task claim", "next": True}


def _chain(n, order=list):
    links = ({"command": "task edit", "task": i + 1, "blockedBy": [i]} for i in order(range(1, n)))
    return [*[_ADD] * n, *links]


def _regroup(n):
    turns = ([{"command": "task edit", "task": i + 2, "parent": 1}, _NEXT] for i in range(n))
    return [_ADD] * (n + 1) + [line for turn in turns for line in turn]


def _work_through(n):
    turns = ([_NEXT, {"command": "task close", "task": i + 1}] for i in range(n))
    return _chain(n) + [line for turn in turns for line in turn]


@pytest.fixture
def reads(monkeypatch):
    """How many rows each look at a table took."""
    reads, page_of, values, keys = [], Table._page_of, Table.values, Table.__iter__
    monkeypatch.setattr(Table, "_page_of", lambda *a: reads.append(1) or page_of(*a))
    monkeypatch.setattr(Table, "values", lambda table: reads.append(len(table)) or values(table))
    monkeypatch.setattr(Table, "__iter__", lambda table: reads.append(len(table)) or keys(table))
    return reads


@pytest.mark.parametrize(
    "batch",
    [
        _chain,
        lambda n: _chain(n, reversed),
        lambda n: [_ADD] * n + [_NEXT] * n,
        lambda n: [_ADD, _ADD, _NEXT] * n,
        _work_through,
        _regroup,
    ],
)
def test_a_batch_reads_in_proportion_to_its_length(batch, repo, reads):
    repo.git("switch", "-qc", "work")

    def cost(n):
        reads.clear()
        repo.store().batch(lines(*batch(n)), dry_run=True)
        return sum(reads)

    assert cost(120) < 4.4 * cost(30)


@pytest.mark.parametrize(
    "write",
    [
        lambda s, _, ids: s.batch(lines(*({"command": "record confirm", "id": i} for i in ids))),
        lambda s, ids, _: s.batch(lines(*({"command": "task close", "id": i} for i in ids))),
        lambda s, ids, _: s.close_all(ids),
    ],
)
def test_short_ids_and_the_parts_of_one_epic_are_read_in_proportion_too(write, reads):
    def cost(n):
        store, record = Store(MemoryLog(), "ana"), {"command": "record add", "kind": "fact"}
        made = store.batch(lines(_ADD, *[_ADD | {"parent": 1}, _ADD | record] * n)).items
        ids = [item.id[:14] for item in made[1:]]
        reads.clear()
        write(store, ids[::2], ids[1::2])
        return sum(reads)

    assert cost(120) < 4.4 * cost(30)


def test_a_short_id_finds_what_the_same_write_has_made():
    store = Store(MemoryLog(), "ana")
    with store.write():
        task, record = store.create("t"), store.add_record("r", kind="fact")
        assert (store.task(task.id[:12]), store.record(record.id[:12]).id) == (task, record.id)
