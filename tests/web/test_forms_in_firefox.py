"""Firefox fills a form in again after Back and after a reload, by rules of its own."""

import shutil

import pytest

from tests.support.firefox import BACKSPACE, eventually, firefox
from tests.support.world import isolated_environment

pytestmark = pytest.mark.web

SAVE = ".sheet .primary"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests drive Debian's firefox-esr; install it"
    folder = tmp_path_factory.mktemp("firefox")
    with firefox(program, folder, isolated_environment(folder / "home")) as driven:
        yield driven


def test_after_back_only_what_is_changed_anew_is_saved(shared, tab):
    repo, server = shared
    task = repo.store().create("Export", body="first")
    tab.send("Navigate", url=f"{server.url}tasks/{task.num}/edit")
    tab.type("[name=body]", " by Ana")
    tab.click(SAVE)
    assert tab.read("#story .prose") == "first by Ana"
    repo.store("robot").edit(task.id, body="the robot's", status="done")

    tab.send("Back")
    assert tab.read("[name=body]", "value") == "the robot's"
    tab.type("[name=tags]", "excel")
    tab.click(SAVE)
    assert tab.read("#facts .tag") == "excel"
    saved = repo.store().task(task.id)
    assert (saved.body, saved.status) == ("the robot's", "done")


def test_a_field_that_was_typed_in_and_put_back_still_clashes(shared, tab):
    repo, server = shared
    task = repo.store().create("Export", body="first")
    tab.send("Navigate", url=f"{server.url}tasks/{task.num}/edit")
    tab.type("[name=body]", "x" + BACKSPACE)
    repo.store("robot").edit(task.id, body="the robot's", title="Export to Excel")
    assert "Read it again" in tab.read(".outdated")
    tab.click(SAVE)
    assert tab.read(".problem pre") == "the robot's"
    tab.click(".problem button:last-child")
    assert (tab.read("#story .prose"), tab.read("h1")) == ("the robot's", "Export to Excel")


def test_a_card_is_judged_and_that_is_undone(shared, tab):
    repo, server = shared
    record = repo.store("robot").add_record("Use tabs", kind="fact", status="proposed")
    tab.send("Navigate", url=server.url)
    tab.click(f"#proposal-{record.id} .primary")
    assert tab.read(".outcome span") == "Confirmed “Use tabs”"
    tab.click(".outcome button")
    eventually(lambda: repo.store().record(record.id).status == "proposed")
