"""Two clones that bind one project id in different scopes keep their work apart."""

import json

import pytest

from devtwin import MemoryLog, Store
from tests.support.released import Released
from tests.sync.scenes import assert_sound


def titles(clone, scope):
    return sorted(task["title"] for task in clone.json("task", "list", "--scope", scope)["items"])


@pytest.mark.parametrize("written_by", ["two people", "one person", "the released version"])
def test_they_share_no_task_and_each_exports_its_own(team, tmp_path, written_by):
    clones = {"work": team.clone("ana"), "personal": team.clone("ben")}
    if written_by == "one person":
        clones["personal"].known_as("ana")
    for scope, clone in clones.items():
        writer = Released(clone.path) if written_by == "the released version" else clone
        writer.run("project", "onboard", "--scope", scope, "--project", "app")
        writer.run("task", "add", f"{scope} before")
    team.members += clones.values()
    team.sync_all()
    for scope, clone in clones.items():
        clone.store().create(f"{scope} after")
    team.sync_all()
    for scope, clone in clones.items():
        own = [f"{scope} after", f"{scope} before"]
        assert titles(clones["work"], scope) == own
        assert {each.project for each in clone.store().list_records().items} == {
            clone.store().project.id
        }
        (tmp_path / "export.jsonl").write_text(clone.run("export", "--scope", scope))
        restored = Store(MemoryLog(), identity="cat")
        restored.import_from("devtwin", tmp_path / "export.jsonl")
        assert [each.scope for each in restored.state.projects] == [scope]
        assert sorted(task.title for task in restored.list_tasks().items) == own
    assert_sound(*clones.values())


def test_an_entry_states_no_scope_where_the_id_does(repo):
    repo.store().create("plain")
    assert "scope" not in json.loads(repo.run("export").splitlines()[-2])["content"]
