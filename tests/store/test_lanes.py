"""The lanes that the fold keeps say what a look at every task would, and spare that look."""

import json
import random
from datetime import datetime, timedelta

import pytest

from devtwin import MemoryLog, Store
from devtwin.briefing import conflicts
from devtwin.briefing.tasks import COLUMNS
from devtwin.model.events import TaskClaim, TaskCreate, TaskEdit
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.store.lanes import sort_key
from devtwin.store.tables import Table

START = datetime(2027, 3, 1, 12).astimezone()
TASKS = [f"tsk_{number:024x}" for number in range(14)]


def any_event(chance, project):
    """No verb checks these, so they make the rings and the gaps that a merge can."""
    task, other = chance.choice(TASKS), chance.choice(TASKS)
    day = f"2027-03-{chance.randint(1, 20):02}"
    edits = [
        *({"status": status} for status in (TaskStatus.READY, *TaskStatus)),
        *({name: [other]} for name in ("add_blockers", "remove_blockers")),
        *({name: ["question"]} for name in ("add_tags", "remove_tags")),
        *({name: value} for name in ("defer", "due") for value in (day, "")),
        *({"parent": parent} for parent in (other, other, "")),
        {"remove_blockers": TASKS},
        {"priority": chance.choice(list(Priority))},
    ]
    if (luck := chance.random()) < 0.2:
        return TaskCreate(id=task, num=chance.randint(1, 12), project=project, title="t")
    if luck < 0.24:
        return TaskClaim(id=task)
    edit = chance.choice(edits).items()
    return TaskEdit(id=task, **{k: tuple(v) if isinstance(v, list) else v for k, v in edit})


def assert_agrees_with_each_task(tasks):
    every = sorted(tasks.open + tasks.closed, key=sort_key)
    for name in COLUMNS:
        expected = [card for card in every if tasks.column(card) == name]
        assert (list(line := tasks.in_columns(name)), len(line)) == (expected, len(expected))
        for priority in Priority if name != TaskStatus.DONE else ():
            assert list(line.with_priority(priority)) == [
                card for card in expected if card.priority == priority
            ]
    assert list(tasks.ready) == list(filter(tasks.is_ready, every))
    # A search from the few starts meets every task that waits for itself.
    waits = {card.id: tasks.waits_for(card) for card in tasks.open}

    def reached(starts):
        found = set(starts)
        while more := {each for one in found for each in waits[one]} - found:
            found |= more
        return found

    in_cycles = {task for task in waits if task in reached(waits[task])}
    assert in_cycles <= reached(tasks.lanes.cycle_starts)
    assert bool(in_cycles) == any(each.kind == "cycle" for each in conflicts.conflicts(tasks))


@pytest.mark.parametrize("seed", range(12))
def test_after_any_writes_the_lanes_are_those_of_a_fold_from_nothing(seed, monkeypatch):
    monkeypatch.setattr("devtwin.store.lanes._BUCKET_SIZE", 4)
    monkeypatch.setattr("devtwin.store.waiting.MOST_LEVELS", 2 if seed % 3 else 100)
    chance, now = random.Random(seed), START
    store = Store(MemoryLog(), "ana", clock=lambda: now)
    store.create("First")
    for _ in range(50):
        now += timedelta(hours=7)
        with store.write() as draft:
            for _ in range(chance.randint(1, 4)):
                draft.add(any_event(chance, store.project.id))
                if chance.random() < 0.2:
                    assert_agrees_with_each_task(store.tasks())
        assert_agrees_with_each_task(store.tasks())
    state = store.board.state
    assert state.checkpoint.contents() == store.board.fold_from_nothing(state.tips).contents()


@pytest.mark.parametrize("verb", ["my_brief", "ready", "columns", "list_tasks", "claim"])
def test_the_top_of_a_board_loads_few_of_its_cards(verb, monkeypatch):
    monkeypatch.setattr("devtwin.store.lanes._BUCKET_SIZE", 16)
    store, loaded, load = Store(MemoryLog(), "ana"), [], Table._values_on
    statuses = ["ready", "backlog", "done"] * 200
    store.batch(
        "\n".join(json.dumps({"command": "task add", "title": "t", "status": s}) for s in statuses)
    )
    monkeypatch.setattr(Table, "_values_on", lambda *a: loaded.extend(found := load(*a)) or found)
    getattr(store, verb)()
    assert 0 < len(loaded) < 200
