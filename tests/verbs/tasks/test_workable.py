"""What is ready, and what can be closed."""

import json
from datetime import datetime, timedelta

import pytest

from devtwin import DevtwinError, MemoryLog, Store
from devtwin.render.digest import digest_text
from devtwin.render.tasks import task_done, tree_text

AGENT = "ana+claude@auth-fix-3f2a"
TODAY = datetime(2027, 3, 31, 12).astimezone()


@pytest.fixture
def store():
    """An epic with a part, that has a part."""
    store = Store(MemoryLog(), "ana", clock=lambda: TODAY)
    store.create("Design")
    store.create("Epic")
    store.create("Part", parent=2)
    store.create("Detail", parent=3)
    return store


def nums(page):
    return [task.num for task in page.items]


def lines(*commands):
    return "\n".join(map(json.dumps, commands))


@pytest.mark.parametrize(
    ("edit", "waits", "deferred"),
    [
        ({"blocked_by": [1]}, ("#1",), None),
        ({"status": "backlog"}, (), "while #2 is in the backlog"),
        ({"defer": "tomorrow"}, (), "with #2 until 2027-04-01"),
    ],
)
def test_the_parts_of_a_task_that_must_wait_wait_too(store, edit, waits, deferred):
    store.edit(2, **edit)
    assert (store.task(4).waiting_for, store.task(4).deferred) == (waits, deferred)
    assert nums(store.ready()) == nums(store.columns()["ready"]) == [1]
    assert nums(store.columns()["blocked"]) == nums(store.list_tasks(status="blocked"))


def test_closing_the_blocker_of_an_epic_names_the_part_to_start(store):
    store.edit(2, blocked_by=[1])
    assert [task.num for task in store.close(1).unblocked] == [4]


def test_a_part_that_blocks_its_own_epic_does_not_wait_for_itself(store):
    store.edit(2, blocked_by=[4])
    assert (nums(store.ready()), store.my_brief().conflicts) == ([1, 4], [])


def test_a_cycle_through_an_epics_blocker_is_refused(store):
    store.edit(2, blocked_by=[1])
    with pytest.raises(
        DevtwinError, match="#1 waits for #4 waits for #3 waits for #2 waits for #1"
    ):
        store.edit(1, blocked_by=[4])


def test_deferred_work_is_ready_on_its_day_and_late_work_is_pointed_out(store):
    store.edit(1, defer="+1d", due="+1d")
    store.edit(2, defer="+9d")
    assert store.ready().reason == "no task is ready: 4 deferred"
    store.clock = lambda: TODAY + timedelta(1)
    assert (nums(store.ready()), store.my_brief().overdue) == ([1], [])
    store.clock = lambda: TODAY + timedelta(2)
    assert "Overdue\n  #1 Design (due 2027-04-01)" in digest_text(store.my_brief(), TODAY).text
    assert nums(store.list_tasks(status="overdue")) == [1]
    assert not store.close(1).overdue


@pytest.mark.parametrize("close", [lambda s: s.close(3), lambda s: s.edit(3, status="done")])
def test_an_agent_cannot_close_what_still_waits_and_a_person_is_told(store, close):
    store.edit(3, blocked_by=[1])
    with pytest.raises(DevtwinError, match="#3 still waits for #1, #4"):
        close(Store(store.log, AGENT))
    assert task_done("Closed", close(store)).split("\n")[1] == "  still open: #1, #4"


def test_several_are_closed_together_or_not_at_all(store):
    agent = Store(store.log, AGENT)
    with pytest.raises(DevtwinError, match="#2 still waits for #3"):
        agent.close_all([4, 2])
    assert agent.task(4).status == "ready"
    assert nums(agent.close_all([2, 3, 4])) == [2, 3, 4]


def test_the_command_closes_several(repo):
    repo.store().batch(lines(*[{"command": "task add", "title": "t"}] * 2))
    repo.store().create("last", blocked_by=[1, 2])
    assert repo.run("task", "close", 1, 2) == "Closed #1 t\n  unblocked #3 last\nClosed #2 t\n"


@pytest.mark.parametrize(
    ("filters", "listed"),
    [
        ({"parent": 2}, [3, 5]),
        ({"parent": "#2", "closed": True}, [3, 5, 6]),
        ({"parent": 2, "status": "done"}, [6]),
        ({"parent": 2, "status": "overdue", "closed": True}, [5]),
        ({"parent": 2, "status": "blocked"}, [3]),
        ({"status": "ready"}, [1, 2, 3, 4]),
        ({"status": "backlog"}, [5]),
        ({"status": "Backlog"}, [5]),
    ],
)
def test_a_list_by_parent_or_status(store, filters, listed):
    for status in ("backlog", "done"):
        store.create("Late", parent=2, status=status, due="2027-01-01")
    assert nums(store.list_tasks(**filters)) == listed


def test_the_tree(store):
    store.create("Other part", parent=2, blocked_by=[1], due="2027-01-01")
    store.close(store.create("Finished", parent=3).id)
    assert tree_text(store.tree(2)).split("\n") == [
        "#2 Epic (0 of 2 done)",
        "├─ #3 Part (1 of 2 done)",
        "│  ├─ #4 Detail (ready)",
        "│  └─ #6 Finished (done)",
        "└─ #5 Other part (blocked, waits for #1, due 2027-01-01 (overdue))",
    ]
    rows = [(row.num, row.depth) for row in store.tree().items]
    assert rows == [(1, 0), (2, 0), (3, 1), (4, 2), (5, 1)]
