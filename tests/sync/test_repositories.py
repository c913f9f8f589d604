"""Every kind of repository that git has."""

import json

import pytest

from tests.support.world import Clone, Team, new_repository
from tests.sync.scenes import assert_sound, unprivileged

SPAN = "src/export.py:1-3"
NO_HOOKS = ("-c", "core.hooksPath=none", "-c", "hook.devtwin-refs.enabled=false")


def freshness(clone, record):
    return clone.store().record(record.id).freshness


def round_trip(team, ana, ben):
    """A record goes from one to the other and is current there, and a task comes back."""
    record = ana.store().add_record("how we export", kind="fact", sources=[SPAN])
    ana.git("push")
    ben.git("pull")
    assert freshness(ben, record) == "current"
    ben.run("task", "add", "from ben")
    ben.git("push")
    ana.git("pull")
    assert "from ben" in ana.run("brief")
    assert ben.store().doctor().healthy
    assert_sound(ana, ben)


@pytest.mark.parametrize("options", ["--depth=1", "--single-branch", "-c core.autocrlf=true"])
def test_kinds_of_clone(team, options):
    (ana,) = team.clones(1)
    ana.commit("a second commit, for a shallow clone to lack the first")
    ana.git("push")
    round_trip(team, ana, team.join("ben", *options.split()))


@pytest.mark.parametrize(
    "options",
    [
        "--object-format=sha256",
        pytest.param("--ref-format=reftable", marks=pytest.mark.needs_git(2, 45)),
        pytest.param(
            "--ref-format=reftable --object-format=sha256", marks=pytest.mark.needs_git(2, 45)
        ),
    ],
)
def test_formats(tmp_path, options):
    team = Team(tmp_path / "team", *options.split())
    of_refs = [option for option in options.split() if "ref-format" in option]
    round_trip(team, team.join("ana", *of_refs), team.join("ben", *of_refs))


def test_paths_with_spaces_quotes_and_other_scripts(tmp_path):
    team = Team(tmp_path / "Ana's büro 日本")
    round_trip(team, *team.clones(2))


def test_a_shallow_pull_that_cuts_the_boards_history_loses_nothing(team):
    ana, ben = team.clones(2)
    for title in ("one", "two"):
        ana.store().create(title)
    ana.git("push")
    ben.store().create("three")
    ben.git("fetch", "--depth=1")
    ben.git("push")
    team.sync_all()
    assert ana.titles() == ["one", "three", "two"]
    assert_sound(ana, ben)


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
@pytest.mark.hooks
def test_a_partial_clone_gets_the_whole_board_with_a_plain_pull(team, left_out):
    (ana,) = team.clones(1)
    round_trip(team, ana, ben := team.join("ben", f"--filter={left_out}"))
    ben.store().deinit()
    assert [hook.name for hook in ben.path.glob(".git/hooks/*") if not hook.suffix] == []


def test_a_blobless_clone_with_no_hooks_says_what_a_plain_pull_left_out_and_sync_brings_it(team):
    (ana,) = team.clones(1)
    team.shared_task("at the start")
    ben = team.join("ben", "--filter=blob:none")
    ben.run("brief")
    ana.store().create("later")
    ana.git("push")
    ben.git(*NO_HOOKS, "pull")
    assert ben.json("brief")["context"]["warnings"] == ["UNFETCHED_ENTRIES"]
    ben.store().create("meanwhile")
    ben.store().share()
    assert ben.titles() == ["at the start", "later", "meanwhile"]
    assert [change["task"]["title"] for change in ben.json("changes")["items"]] == ["later"]
    team.sync_all()
    assert_sound(ana, ben)


def test_a_treeless_clone_with_no_hooks_reads_and_writes_after_a_plain_pull(team):
    (ana,) = team.clones(1)
    ben = team.join("ben", "--filter=tree:0")
    ana.store().create("later")
    ana.git("push")
    ben.git(*NO_HOOKS, "pull")
    ben.store().create("meanwhile")
    ben.git("push")
    assert (ben.titles(), team.remote.tip()) == (["later", "meanwhile"], ben.tip())


def test_a_sparse_checkout_checks_files_that_are_not_on_disk(team):
    (ana,) = team.clones(1)
    record = ana.store().add_record("how we export", kind="fact", sources=[SPAN])
    ana.git("push")
    ben = team.join("ben", "--sparse")
    ben.git("sparse-checkout", "set", "--sparse-index", "docs")
    assert ((ben.path / "src").exists(), freshness(ben, record)) == (False, "current")


def test_linked_worktrees_share_one_board_and_push_it(team):
    (ana,) = team.clones(1)
    side = ana.worktree("side")
    (side / "src").run("task", "add", "from the side")
    (side / "src").git("push", "origin", "side")
    assert (ana.titles(), team.remote.tip()) == (["from the side"], ana.tip())


def test_a_submodule_has_its_own_board_and_remote(team, tmp_path):
    outer = new_repository(tmp_path / "outer")
    outer.store().init()
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", team.url, "inner")
    inner = (outer / "inner").known_as("ana")
    inner.run("init")
    inner.run("task", "add", "inside")
    inner.git("push")
    assert (inner.titles(), outer.titles(), team.remote.tip()) == (["inside"], [], inner.tip())


def test_a_repository_with_no_commits_shares_its_board(tmp_path):
    ana = new_repository(tmp_path / "new", files=None)
    ana.git("init", "-q", "--bare", remote := tmp_path / "new.git")
    ana.git("remote", "add", "origin", remote)
    for command in (["init"], ["task", "add", "begin"], ["sync"], ["doctor"]):
        ana.run(*command)
    assert ("begin" in ana.run("brief"), Clone(remote).tip()) == (True, ana.tip())


@pytest.mark.parametrize(
    "scene",
    [
        "git checkout -q --detach",
        "git checkout -qb side && echo a >README.md && git commit -qam a && git checkout -q main"
        " && echo b >README.md && git commit -qam b && ! git rebase side",
    ],
    ids=["detached", "mid-rebase"],
)
def test_work_on_the_board_leaves_head_and_the_index_alone(team, scene):
    (ana,) = team.clones(1)
    ana.paste(scene)
    before = ana.git("status"), (ana.path / ".git/index").read_bytes()
    ana.run("task", "add", "noted in passing")
    assert "HEAD is detached" in ana.run("brief")
    ana.run("sync")
    assert (ana.path / ".git/index").read_bytes() == before[1]
    assert (ana.git("status"), team.remote.tip()) == (before[0], ana.tip())


def test_git_dir_names_the_repository_from_any_folder(team):
    (ana,) = team.clones(1)
    (ana.path / ".git").rename(team.folder / "apart")
    env = {"GIT_DIR": "../../apart", "GIT_WORK_TREE": ".."}
    (ana / "src").run("task", "add", "from apart", env=env)
    assert "shared 1 write" in (ana / "src").call("git", "push", env=env).stderr
    assert team.join("ben").titles() == ["from apart"]


@pytest.mark.parametrize("checkpoint", ["kept", "gone"])
def test_with_a_read_only_git_folder_reads_work_and_writes_explain(team, checkpoint):
    ana, ben = team.clones(2)
    ben.store().create("fetched but never read")
    ben.git("push")
    ana.git("fetch")
    devtwin = [*unprivileged(), "devtwin"]
    ana.paste("rm -r .git/devtwin; " * (checkpoint == "gone") + "chmod -R a-w .git")
    try:
        assert "fetched but never read" in ana.call(*devtwin, "brief").stdout
        for command in (["task", "add", "no"], ["sync"], ["init"]):
            answer = json.loads(ana.call(*devtwin, *command, "--json", status=1).stdout)
            assert answer["error"]["code"] == "DEVTWIN_READ_ONLY"
    finally:
        ana.paste("chmod -R u+w .git")
