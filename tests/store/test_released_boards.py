"""What 0.1.0 stored opens whole, and a teammate who still runs it loses nothing."""

import re

import pytest

from tests.support.released import BOARD, Released, released_board
from tests.sync.scenes import LOG


@pytest.fixture
def old(tmp_path):
    return released_board(tmp_path / "atlas")


def test_the_fixture_has_every_event_of_format_1():
    assert len(set(re.findall(r'"type":"(\w+\.\w+)"', BOARD.read_text()))) == 11


def test_its_tasks_are_whole(old):
    tasks = {task.num: task for task in old.store().list_tasks(closed=True, limit=0).items}
    assert {num: (task.title, task.status, task.priority) for num, task in tasks.items()} == {
        1: ("Page through results", "in-progress", "high"),
        2: ("Cache frequent queries", "ready", "low"),
        3: ("Count the pages", "done", "normal"),
        4: ("Which Excel must open the export?", "done", "normal"),
        5: ("Imported", "ready", "high"),
    }
    shown = old.run("task", "show", 1)
    assert all(text in shown for text in ("ana@example.com", "Fifty to a page", "Offsets will do"))


def test_its_records_have_the_right_labels(old):
    records = old.store().list_records(kind="fact", past=True, limit=0).items
    current = (
        "cites nothing, whole file, lines, javascript symbol, markdown section, "
        "folder, references, successor, kept"
    )
    assert {each.title: (each.standing, each.freshness) for each in records} == {
        **dict.fromkeys(current.split(", "), ("observed", "current")),
        "ignored file": ("observed", "unbound-source"),
        "another branch": ("observed", "different-branch"),
        "another revision": ("observed", "different-revision"),
        # It names PAGE_SIZE, whose value has changed.
        "python symbol": ("observed", "needs-revalidation"),
        "changed since": ("observed", "needs-revalidation"),
        "deleted since": ("observed", "source-missing"),
        "revalidated": ("confirmed", "current"),
        "confirmed": ("confirmed", "current"),
        "disputed": ("disputed", "current"),
        "retired": ("retired", "current"),
        "rejected": ("rejected", "current"),
        "superseded": ("superseded", "current"),
        "duplicate": ("superseded", "current"),
        "proposed successor": ("proposed", "current"),
    }
    assert old.json("brief")["context"]["warnings"] == []


def test_the_first_write_raises_the_format_and_changes_no_other_file(old):
    before = old.tip()
    old.run("brief")
    assert old.tip() == before
    old.store().create("new")
    assert old.git("diff", "--name-only", "--diff-filter=a", before, LOG) == "format.json"
    assert old.git("show", f"{LOG}:format.json") == '{"version":2}'


def test_a_teammate_on_the_released_version_loses_nothing_and_is_told_to_upgrade(team):
    ben = Released(team.clone("ben").path)
    ben.run("init")
    ben.run("sync")
    ben.run("task", "add", "written before")
    ana = team.join("ana")
    ana.store().create("written after")
    ana.store().share()

    ben.run("sync")
    brief = ben.run("brief")
    assert "upgrade" in brief
    assert "written after" in brief
    refusal = ben.error("task", "add", "too late")
    assert (refusal["code"], "upgrade" in refusal["message"]) == ("DEVTWIN_NEWER_FORMAT", True)
    ana.store().share()
    assert ana.titles() == ben.titles() == ["written after", "written before"]
