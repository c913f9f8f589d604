"""The board on a branch or under refs/notes/, and refs that hold something else."""

import pytest

from tests.sync.scenes import (
    LOG,
    TRACKING,
    assert_sound,
    blob,
    left_long_ago,
    put_on_top,
    script,
)

BRANCH = "refs/heads/devtwin"


def move(clone, ref):
    clone.git("config", "devtwin.remoteRef", ref)
    return clone.store().share()


def test_a_host_that_refuses_custom_refs_gets_the_board_on_a_branch(team):
    script(team.remote, "hooks/update", 'case "$1" in refs/heads/*) ;; *) exit 1;; esac')
    ana = team.clone("ana")
    ana.store().init()
    ana.store().create("kept")
    assert "git config devtwin.remoteRef" in ana.call("git", "push").stderr
    error = ana.error("sync")
    assert (error["code"], error["message"][:10]) == ("DEVTWIN_REF_REFUSED", "not synced")
    assert "not synced: 2 writes" in ana.run("brief")
    ana.paste(error["details"]["remedy"])
    assert (team.remote.git("rev-parse", BRANCH), ana.store().state.unshared) == (ana.tip(), 0)


@pytest.mark.parametrize(
    ("ref", "options"),
    [
        ("refs/heads/team/memory", []),
        (BRANCH, ["--depth=1"]),
        ("refs/notes/team", ["--single-branch"]),
    ],
)
def test_a_fresh_clone_finds_the_board_and_plain_git_carries_it(team, ref, options):
    ana = team.clone("ana")
    ana.git("config", "devtwin.remoteRef", ref)
    ana.store().init()
    ana.git("pull")
    ana.git("push")
    ben = team.clone("ben", *options)
    assert ben.store().init().joined
    ben.store().create("from ben")
    ben.git("push")
    ana.git("pull")
    assert (ana.titles(), ben.store().state.unshared, team.remote.tip()) == (["from ben"], 0, "")
    assert_sound(ana, ben)


def test_when_one_clone_moves_the_board_the_others_follow_there_and_back(team):
    ana, ben, cat = team.clones(3)
    cat.store().create("pushed to the old ref")
    cat.store().share()
    ben.store().create("written before the move")
    assert move(ana, BRANCH).received == 1
    ben.git("push")
    assert ben.git("config", "devtwin.remoteRef") == BRANCH
    assert team.remote.git("rev-parse", BRANCH) == ben.tip()
    assert team.join("dan").titles() == ["pushed to the old ref", "written before the move"]
    move(ben, LOG)
    for clone in team.members:
        clone.store().create(f"from {clone.path.name}")
    team.sync_all()
    assert {clone.store().share().ref for clone in team.members} == {LOG}
    assert len(ana.titles()) == 6
    assert_sound(*team.members)


def test_two_clones_that_move_the_board_to_different_refs_end_at_one(team):
    ana, ben = team.clones(2)
    move(ana, BRANCH)
    move(ben, "refs/notes/devtwin")
    team.shared_task("after both")
    assert (ana.store().share().ref, ben.titles()) == ("refs/notes/devtwin", ["after both"])


@pytest.mark.parametrize("target", ["refs/heads/main", "refs/heads/free"])
def test_a_false_notice_of_a_move_is_not_followed(team, target):
    (ana,) = team.clones(1)
    branches = team.remote.git("for-each-ref", "refs/heads")
    notice = ana.git("commit-tree", LOG + "^{tree}", "-p", LOG, "-m", f"devtwin: moved to {target}")
    ana.git("push", "--no-verify", "origin", f"{notice}:{LOG}")
    team.shared_task("still here")
    assert (team.remote.tip(), team.remote.git("for-each-ref", "refs/heads")) == (
        ana.tip(),
        branches,
    )


def test_a_branch_of_code_is_never_written_to_nor_mixed_into_the_board(team):
    (ana,) = team.clones(1)
    main = team.remote.git("rev-parse", "main")
    ana.git("config", "devtwin.remoteRef", "main")
    assert ana.error("sync")["code"] == "DEVTWIN_REF_TAKEN"
    ana.store().doctor(fix=True)
    ana.git("fetch")
    assert ana.git("rev-parse", TRACKING) == main
    ana.store().create("mine")
    ana.git("push")
    ana.paste(ana.error("sync")["details"]["remedy"])
    assert team.remote.git("rev-parse", "main") == main
    assert ana.git("ls-tree", "--name-only", LOG).split() == [
        "format.json",
        "identity",
        "log",
        "records",
    ]
    assert ana.git("merge-base", LOG, "main", status=1) == ""


@pytest.mark.parametrize("how", ["instead", "on top"])
def test_code_that_was_pushed_to_the_boards_own_ref_is_replaced_unforced(team, how):
    (ana,) = team.clones(1)
    team.shared_task("mine")
    if how == "instead":
        team.remote.git("update-ref", LOG, "main")
    else:
        put_on_top(team.remote, "main^{tree}")
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    ana.git("fetch")
    assert ana.titles() == ["mine"]
    ana.store().share()
    assert team.remote.git("ls-tree", "--name-only", LOG).split() == [
        "format.json",
        "identity",
        "log",
        "records",
    ]
    assert team.join("ben").titles() == ["mine"]


@pytest.mark.parametrize("harm", ["a blob", "a lock"])
def test_a_remote_ref_that_cannot_move_is_a_refusal_and_no_endless_race(team, harm, monkeypatch):
    monkeypatch.setattr("devtwin.git.refs.STALE_LOCK_SECONDS", 0.1)
    (ana,) = team.clones(1)
    if harm == "a blob":
        team.remote.git("update-ref", LOG, blob(team.remote, b"no commit"))
    else:
        left_long_ago(team.remote, LOG + ".lock")
    ana.store().create("kept")
    with pytest.raises(Exception, match="not synced: origin refused refs/devtwin/log"):
        ana.store().share()
    assert ana.titles() == ["kept"]
