"""Tasks, their links, and which of them are ready."""

from datetime import timedelta

import pytest

from devtwin import DevtwinError, MemoryLog, Store


@pytest.fixture
def store():
    return Store(MemoryLog(), "ana")


def ready(store):
    return [task.title for task in store.ready().items]


def test_a_list_by_priority_takes_in_closed_tasks_only_when_asked(store):
    for status in ("backlog", "ready", "done"):
        for priority in ("low", "high"):
            store.create("t", priority=priority, status=status)

    def listed(**filters):
        return [each.num for each in store.list_tasks(priority="High", **filters).items]

    assert (listed(), listed(status="ready")) == ([2, 4], [4])
    assert (listed(closed=True), listed(status="done")) == ([2, 4, 6], [6])


def test_ready_is_by_priority_then_oldest(store):
    for title in ("low", "normal old", "critical", "normal new", "high"):
        store.create(title, priority=title.split()[0])
    assert ready(store) == ["critical", "high", "normal old", "normal new", "low"]


def test_ready_leaves_out_what_cannot_be_started_and_says_why_when_that_is_all(store):
    assert store.ready().reason == "no task is ready: none is open"
    for status in ("backlog", "review", "done"):
        store.create(status, status=status)
    store.claim(store.create("claimed").id)
    store.create("blocked", blocked_by=[1])
    store.ask("a question?")
    assert store.ready().reason == (
        "no task is ready: 1 blocked, 1 claimed or in progress, 1 in review, 1 in the backlog, "
        "1 waiting for an answer"
    )


def test_a_parent_waits_for_its_children_and_does_not_block_them(store):
    store.create("parent")
    store.create("child", parent=1)
    assert ready(store) == ["child"]
    assert [task.title for task in store.close(2).unblocked] == ["parent"]
    assert ready(store) == ["parent"]


def test_closing_names_only_what_now_waits_for_nothing(store):
    store.create("a")
    store.create("b")
    store.create("needs a", blocked_by=[1])
    store.create("needs both", blocked_by=["#1", "2"])
    assert [task.title for task in store.close(1).unblocked] == ["needs a"]
    store.reopen(1)
    assert (ready(store), store.task(4).waiting_for) == (["a", "b"], ("#1", "#2"))


@pytest.mark.parametrize(
    ("write", "ring"),
    [
        (lambda s: s.edit(1, blocked_by=[1]), "#1 waits for #1"),
        (lambda s: s.edit(1, blocked_by=[3]), "#1 waits for #3 waits for #2 waits for #1"),
        (lambda s: s.edit(2, parent=1), "#1 waits for #2 waits for #1"),
        (lambda s: s.edit(1, parent=1), "#1 waits for #1"),
        (
            lambda s: s.create("x", parent=1, blocked_by=[2]),
            "#1 waits for the new task waits for #2",
        ),
    ],
)
def test_a_cycle_is_refused_and_spelled_out(store, write, ring):
    store.create("a")
    store.create("b", blocked_by=[1])
    store.create("c", blocked_by=[2])
    before = store.log.tips()
    with pytest.raises(DevtwinError, match=ring):
        write(store)
    assert store.log.tips() == before


def test_an_edit_changes_only_what_it_names(store):
    store.create("parent")
    store.create("t", body="b", tags=["x, y"], assignee="me", parent=1, priority="high")
    task = store.edit(2, tags=["z"], untag=["x"], parent="none")
    assert (task.title, task.body, task.priority, task.assignee) == ("t", "b", "high", "ana")
    assert (task.tags, task.parent) == (("y", "z"), None)


def test_an_edit_from_an_outdated_reading_is_refused(store):
    version = store.create("t").version
    Store(store.log, "ben").edit(1, title="newer")
    with pytest.raises(DevtwinError, match="has changed"):
        store.edit(1, title="older", expect_version=version)


def test_field_tags_are_another_spelling_of_the_fields_everywhere(store):
    store.create("other")
    task = store.create("t", tags=["Priority:HIGH", "status:backlog", "plain"])
    assert (task.priority, task.status, task.tags) == ("high", "backlog", ("plain",))
    assert store.edit(2, tags=["status:In Progress"]).status == "in-progress"
    assert [each.num for each in store.list_tasks(tags=["priority:high"]).items] == [2]
    with pytest.raises(DevtwinError, match="both low and high"):
        store.create("t", priority="low", tags=["priority:high"])


def test_a_task_is_found_by_number_or_by_any_unique_prefix(store):
    task = store.create("first")
    names = (1, "1", "#1", task.id, task.id[:12], task.id[4:].upper())
    assert {store.task(name).id for name in names} == {task.id}
    store.create("second")
    with pytest.raises(DevtwinError, match=r"could be any of: #. \w+; #. \w+"):
        store.task("tsk_")


def test_lists_come_in_pages_and_leave_closed_tasks_out_unless_asked(store):
    store.batch('{"command":"task add","title":"t"}\n' * 60 + '{"command":"task close","id":1}')
    first, rest = store.list_tasks(), store.list_tasks(offset=50)
    assert (len(first.items), first.total, first.next_offset) == (50, 59, 50)
    assert ([task.num for task in rest.items], rest.next_offset) == (list(range(52, 61)), None)
    assert len(store.list_tasks(closed=True, limit=0).items) == 60


def test_the_log_tells_the_latest_first_for_the_board_or_one_item(store):
    store.create("a")
    store.create("b")
    store.comment(1, "hello")
    store.close(1)
    top = store.history(limit=2)
    assert ([line.what for line in top.items], top.total) == ([("closed",), ("commented",)], 4)
    assert [line.type for line in store.history("2").items] == ["task.create"]


def test_the_answer_reaches_the_asker_who_never_had_a_brief_and_can_become_a_decision(repo):
    repo.store().create("Export")
    repo.run("ask", "Which Excel?", "--blocks", "1", "--as", "agent")
    assert repo.json("ready")["total"] == 0
    assert "unblocked #1 Export" in repo.run("answer", "2", "2016 and newer", "--decision")
    told = repo.json("brief", "--as", "agent")
    assert [(c["task"]["num"], c["what"], c["text"]) for c in told["changed"]] == [
        (2, ["answered", "closed"], "2016 and newer")
    ]
    decisions = [
        (r["title"], r["body"]) for r in told["context"]["records"] if r["kind"] == "decision"
    ]
    assert (told["questions"], decisions) == ([], [("Which Excel?", "2016 and newer")])


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"status": "backlog"}, "1 in the backlog"),
        ({"status": "in-progress"}, "1 claimed or in progress"),
        ({"blocked_by": [1]}, "1 blocked"),
    ],
)
def test_an_empty_ready_names_its_one_cause(store, fields, why):
    store.create("of another project", project="other")
    store.create("t", **fields)
    assert store.ready().reason == f"no task is ready: {why}"


def test_inside_one_write_a_refused_step_and_a_dry_run_leave_nothing(store):
    with store.write():
        store.create("kept")
        store.batch('{"command":"task add","title":"only tried"}', dry_run=True)
        with pytest.raises(DevtwinError, match="cycle"):
            store.edit(1, blocked_by=[1])
        store.create("kept too")
    assert [(t.num, t.title) for t in store.ready().items] == [(1, "kept"), (2, "kept too")]


def test_a_corrected_answer_corrects_its_decision(store):
    store.ask("How long?")
    store.answer(1, "30 days", decision=True)
    store.answer(1, "60 days")
    assert [record.body for record in store.context_brief().records] == ["60 days"]


def test_the_log_of_a_task_gives_an_overwritten_text_back(repo):
    repo.store().create("t", body="the long\nspecification")
    repo.store("ben").edit(1, body="short")
    assert "  > the long\n  > specification" in repo.run("log", "1")


def test_a_filter_by_tag_or_assignee_follows_every_change_and_a_lapsed_claim(repo):
    def listed(store, **filters):
        return [task.num for task in store.list_tasks(**filters).items]

    store = repo.store()
    for tag in "aab":
        store.create("t", tags=[tag], assignee="ben")
    assert (listed(store, tags=["a"]), listed(store, assignee="ben")) == ([1, 2], [1, 2, 3])
    store.edit(1, untag=["a"])
    store.claim(2)
    with store.write():
        store.close(store.edit(3, tags=["a"]).id)
        assert listed(store, tags=["a"], closed=True) == [2, 3]
    later = repo.store()
    assert (listed(later, tags=["a"]), listed(later, assignee="ben")) == ([2], [1])
    later.clock = lambda: store.clock() + timedelta(days=2)
    assert (listed(later, assignee="me"), listed(later, assignee="ben")) == ([], [1, 2])
