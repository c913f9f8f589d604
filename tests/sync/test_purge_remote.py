"""A purge reaches the remote's history, and its other copies of the board."""

import shutil

import pytest

from devtwin import DevtwinError
from devtwin.verbs.sharing import push_along
from tests.support.released import Released
from tests.support.world import Clone
from tests.sync.erasure import SECRET, assert_gone, leak, reaches, traces
from tests.sync.scenes import LOG, TRACKING, script


def test_a_plain_push_carries_a_purge(team):
    (ana,) = team.clones(1)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.commit()
    ana.git("push")
    assert_gone(team, ana)


def test_a_push_whose_tracking_ref_was_not_moved_is_purged_everywhere(team):
    ana, ben = team.clones(2)
    seen = ana.git("rev-parse", TRACKING)
    task = ana.store().create("deploy", body=f"use {SECRET}")
    ana.store().add_record("Staging", kind="fact", body=SECRET)
    ana.git("push", "--no-verify", "origin", LOG)
    ana.git("update-ref", TRACKING, seen)
    ben.store().share()
    ben.store().edit(task.id, body=f"use {SECRET} twice")
    ana.store().purge(text=SECRET)
    ana.commit()
    ana.git("push")
    assert not reaches(team.remote)
    ben.store().share()
    ana.store().share()
    assert_gone(team, ana, ben)
    assert ben.store().task(task.id).body == "use [erased] twice"


def test_what_the_released_version_pushes_again_is_removed_again(team):
    ana, ben = team.clones(2)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.store().share()
    Released(ben.path).run("sync")
    assert reaches(team.remote)
    ana.store().share()
    assert_gone(team, ana)
    Released(ben.path).run("sync")
    (newcomer := team.clone("cat")).store().share()
    assert_gone(team, newcomer)


def test_a_remote_put_back_from_a_backup_does_not_bring_it_back(team, tmp_path):
    ana, ben = team.clones(2)
    leak(team)
    shutil.copytree(team.url, tmp_path / "backup")
    ana.store().purge(text=SECRET)
    team.sync_all()
    shutil.rmtree(team.url)
    shutil.copytree(tmp_path / "backup", team.url)
    ben.git("fetch")
    ben.git("update-ref", "-d", LOG)
    assert (ben.titles(), traces(ben)) == (["deploy"], [])
    ben.store().share()
    assert_gone(team, ben)


def test_a_file_that_someone_removed_with_plain_git_goes_from_history_too(team):
    (ana,) = team.clones(1)
    team.shared_task(f"oops {SECRET}")
    who = ("-c", "user.name=Eve", "-c", "user.email=eve@example.com")
    undone = team.remote.git(*who, "commit-tree", LOG + "~^{tree}", "-p", LOG, "-m", "revert")
    team.remote.git("update-ref", LOG, undone)
    ana.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    assert_gone(team, ana)


def test_a_board_on_a_branch_leaves_nothing_in_the_remote_tracking_branch(team):
    (ana,) = team.clones(1)
    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.store().share()
    ben = team.join("ben")
    leak(team)
    ben.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    assert_gone(team, ana, ben)
    assert team.join("cat").titles() == ["deploy"]


@pytest.mark.parametrize("ref", [LOG, "refs/heads/devtwin"])
def test_writes_travel_where_force_pushes_are_forbidden_and_the_history_goes_later(team, ref):
    ana, ben = team.clones(2)
    ana.git("config", "devtwin.remoteRef", ref)
    leak(team)
    team.remote.git("config", "devtwin.protected", "true")
    script(
        team.remote,
        "hooks/update",
        "git config devtwin.protected >/dev/null || exit 0\n"
        'git merge-base --is-ancestor $2 $3 || { echo "protected branch"; exit 1; }',
    )
    ana.store().purge(text=SECRET)
    assert f"still in the history of {ref}" in ana.run("sync")
    ana.git("fsck")
    with pytest.raises(DevtwinError, match="still has purged text"):
        push_along(ana.store(), "origin", [])
    assert not reaches(team.remote, SECRET, f"{ref}^{{tree}}")
    cat = team.join("cat")
    for clone in (ben, cat, ana):
        clone.store().create(clone.path.name)
        assert "protected branch" in clone.store().share().unpurged[ref]
        assert traces(clone) == []
    tips = team.remote.git("show-ref")
    ben.store().share()
    assert sorted(ben.titles()) == ["ana", "ben", "cat", "deploy"]
    assert team.remote.git("show-ref") == tips
    team.remote.git("config", "--unset", "devtwin.protected")
    assert cat.store().share().unpurged == {}
    team.sync_all()
    assert_gone(team, ana, ben, cat)


def test_it_goes_from_a_ref_that_the_board_left_an_offer_and_a_mirrors_leftover(team):
    ana, ben = team.clones(2)
    ben.store().create(f"offered {SECRET}")
    ben.store().offer()
    ana.store().accept()
    ana.store().share()
    team.remote.git("update-ref", "refs/devtwin-remotes/origin/log", LOG)
    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.store().share()
    ana.store().purge(text=SECRET)
    assert ana.store().share().unpurged == {}
    assert ben.store().share().ref == "refs/heads/devtwin"
    assert_gone(team, ana, ben)
    assert (ana.store().accept().offers, ben.titles()) == ([], ["offered [erased]"])


@pytest.mark.parametrize("by", ["text", "id"])
def test_it_goes_from_an_offer_that_no_one_has_taken_in(team, by):
    ana, ben = team.clones(2)
    task, record = leak(team)
    ben.store().edit(task.id, body=f"log in with {SECRET} first\nthen wait")
    ben.store().offer()
    ana.git("fetch")
    ana.store().purge(text=SECRET) if by == "text" else ana.store().purge([task.id, record.id])
    assert "offer again" in ana.store().accept().offers[0].problem
    assert ana.store().share().unpurged == {}
    assert (reaches(team.remote), traces(ana)) == (False, [])
    assert [each.problem for each in ana.store().accept().offers] == [None]
    assert ana.store().task(task.id).body.endswith("\nthen wait")
    team.sync_all()
    assert_gone(team, ana, ben)
    assert [each.type for each in ben.store().history(task.id).items].count("task.edit") == 1


@pytest.mark.parametrize("purger", ["its author", "a maintainer"])
def test_its_author_takes_it_from_an_offer_on_a_fork_with_any_push(team, purger):
    ana, ben = team.clones(2)
    task, _ = leak(team)
    ben.git("init", "-q", "--bare", fork := team.folder / "fork.git")
    ben.git("remote", "add", "fork", fork)
    ben.store().edit(task.id, body=f"log in with {SECRET} first\nthen wait")
    ben.store().offer(remote="fork", branch="mine")
    ben.store().create("not offered")
    (ben if purger == "its author" else ana).store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch", "origin")
    ben.git("push", "fork", "main")
    assert [reaches(Clone(fork), text) for text in (SECRET, "not offered")] == [False, False]
    assert (reaches(Clone(fork), "then wait"), traces(ben)) == (True, [])


def test_an_offer_whose_author_purged_the_teams_text_waits_for_the_same_purge(team):
    ana, ben = team.clones(2)
    leak(team)
    ben.store().purge(text=SECRET)
    ben.store().offer()
    assert "purge the same here" in ana.store().accept().offers[0].problem
