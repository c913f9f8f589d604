"""Which project answers."""

import json

import pytest

from devtwin import DevtwinError, Store
from tests.support.world import Clone, new_repository


def test_an_unbound_worktree_gets_a_remedy_that_works_when_pasted(tmp_path):
    repo = new_repository(tmp_path / "my atlas")
    repo.run("init")
    elsewhere, asking = (
        Clone(tmp_path),
        ("context", "resolve", "--scope", "other", "--cwd", repo.path),
    )
    error = json.loads(elsewhere.run(*asking, status=1))["error"]
    remedy = error["details"].pop("remedy")
    assert error == {
        "code": "DEVTWIN_PROJECT_UNBOUND",
        "message": "Worktree not bound in selected scope",
        "details": {"reason": "not-bound-in-scope"},
    }
    elsewhere.paste(remedy)
    assert elsewhere.json(*asking)["project"] == "other.my-atlas"


def test_before_init_a_write_is_refused_and_leaves_no_trace(plain_repo, tmp_path):
    error = Clone(tmp_path).error("task", "add", "x", "--cwd", "atlas")
    assert not (plain_repo.path / ".git" / "devtwin" / "lock").exists()
    Clone(tmp_path).paste(error["details"]["remedy"])
    assert plain_repo.json("task", "add", "x")["num"] == 1


def test_scopes_are_isolated(repo):
    task = repo.store().create("for the team")
    record = repo.store().add_record("the team's", kind="fact")
    client = Store.open(repo.path, scope="client")
    client.onboard()
    assert client.list_tasks().total == client.search("team's", only="task").total == 0
    assert record.id not in [each.id for each in client.context_brief().records]
    for reach in (lambda: client.close(task.id), lambda: client.record(record.id)):
        with pytest.raises(DevtwinError, match="there is no"):
            reach()
    assert repo.error("ready")["details"]["scopes"] == ["client", "team"]
    assert repo.json("ready", env={"DEVTWIN_SCOPE": "team"})["total"] == 1


def test_in_a_monorepo_the_nearest_project_answers(repo, tmp_path):
    repo.write("services/api/README.md", "# API\n\nServes the list of clients over HTTP.\n")
    repo.write("services/api/src/main.py", "")
    repo.commit()
    repo.run("project", "onboard", "--scope", "team", "--repo", "services/api")
    (repo / "services/api/src").store().create("of the API")
    (tmp_path / "link").symlink_to(repo.path / "services/api/src")

    inner = repo.json("brief", "--cwd", "../link")
    assert (inner["project"], len(inner["ready"])) == ("team.atlas-services-api", 1)
    assert [record["title"] for record in inner["context"]["records"]] == ["API"]
    outer = repo.json("brief", "--cwd", "services")
    assert (outer["project"], outer["ready"]) == ("team.atlas", [])


def test_every_worktree_and_folder_sees_one_board_whatever_it_is_called(repo):
    (repo.worktree("elsewhere") / "src").store().create("from a worktree")
    renamed = Clone(repo.path.rename(repo.path.with_name("renamed")))
    assert (renamed.store().project.id, renamed.titles()) == ("team.atlas", ["from a worktree"])


def test_devtwin_changes_none_of_the_users_files_index_or_branches(plain_repo):
    plain_repo.write("staged.txt", "x")
    plain_repo.git("add", "staged.txt")
    (plain_repo.path / "README.md").touch()

    def users_own():
        files = [p for p in plain_repo.path.rglob("*") if ".git" not in p.parts and p.is_file()]
        files += [plain_repo.path / ".git" / name for name in ("index", "HEAD")]
        return {p: p.read_bytes() for p in files}, plain_repo.git("branch", "-v")

    before = users_own()
    plain_repo.run("init")
    plain_repo.run("record", "add", "x", "--kind", "fact", "--source", "staged.txt")
    plain_repo.run("brief")
    assert users_own() == before


def test_a_scope_that_a_teammate_binds_leaves_my_default_alone(team, pair):
    ana, ben = pair
    ben.run("project", "onboard", "--scope", "other")
    team.sync_all()
    assert [each.store().project.id for each in (ana, team.join("cat"))] == ["team.atlas"] * 2
    ben.paste(ben.error("ready")["details"]["remedy"])
    assert ben.store().project.id == "team.atlas"


def test_a_project_follows_its_renamed_folder_when_it_is_named(repo):
    repo.write("src/README.md", "# Server\n\nServes the list of clients over HTTP.\n")
    repo.commit()
    repo.store().onboard(folder="src")
    (repo / "src").store().create("of the server")
    repo.git("mv", "src", "lib")
    repo.commit()
    repo.run("project", "onboard", "--repo", "lib", "--project", "team.atlas-src")
    assert (repo / "lib").titles() == ["of the server"]
    assert (repo / "lib").store().list_records().total == 1
    assert [each["path"] for each in repo.store().projects().items] == [".", "lib"]


def test_at_the_root_check_and_why_reach_into_the_projects_below(repo):
    repo.store().onboard(folder="src")
    inner = (repo / "src").store().add_record("inner", kind="fact", sources=["search.py"])
    repo.replace("src/search.py", "50", "25")
    assert [record.id for record in repo.store().check().items] == [inner.id]
    assert [record.id for record in repo.store().why("src/search.py").records] == [inner.id]
    assert (repo / "docs").store().check().items == []


def test_what_the_library_wrote_before_init_is_there_after(plain_repo):
    plain_repo.store().create("early")
    plain_repo.run("init")
    assert [task["title"] for task in plain_repo.json("ready")["items"]] == ["early"]


def test_resolve_takes_the_options_of_a_brief_and_returns_only_the_match(repo):
    repo.run("project", "onboard", "--scope", "example")
    options = ("--pilot", "", "--scope", "example", "--cwd", repo.path, "--for", "search")
    match, whole = (repo.json("context", name, *options) for name in ("resolve", "brief"))
    assert match.pop("path") == "."
    assert match == {key: whole[key] for key in ("scope", "project", "worktree", "warnings")}


def test_a_folder_is_bound_in_the_clones_scope_and_takes_no_id_that_was_not_named(plain_repo):
    plain_repo.run("init", "--scope", "work")
    plain_repo.write("api/v1/main.py", "")
    assert plain_repo.store().onboard(folder="api/v1").project == "work.atlas-api-v1"
    (plain_repo.path / "api/v1").rename(plain_repo.path / "api-v1")
    assert "pick another" in plain_repo.error("project", "onboard", "--repo", "api-v1")["message"]
