"""A purge leaves no trace in the clone where it is made."""

import json

import pytest

from devtwin.store import erasing
from devtwin.sync.transport import Transport
from tests.support.world import Team
from tests.sync.erasure import SECRET, assert_gone, leak, traces
from tests.sync.scenes import LOG, unprivileged


def test_what_was_never_shared_never_leaves_the_clone(team):
    (ana,) = team.clones(1)
    before = team.remote.tip()
    record = ana.store().add_record(f"It is {SECRET}", kind="fact")
    ana.store().create("later")
    ana.run("search", "it")
    done = ana.json("purge", record.id, "--yes")
    assert (done["shared"], done["leftIn"], traces(ana)) == (False, [], [])
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    ana.store().share()
    assert traces(team.remote) == []
    team.remote.git("merge-base", "--is-ancestor", before, LOG)
    assert team.join("ben").titles() == ["later"]


def test_what_hooks_and_searches_remember_goes_too(repo):
    cited = ["src/search.py:1-2"]
    repo.store().add_record(SECRET, kind="constraint", sources=cited, when=f"{SECRET} failed")
    repo.store().create(f"rotate {SECRET}")
    repo.replace("src/search.py", repo.read("src/search.py"), "changed = 1\n" * 3)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo.path / "src/search.py")}}
    for name in ("SessionStart", "PostToolUse", "Stop"):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(repo.path), **read}
        repo.run("brief", "--hook", "claude", stdin=json.dumps(event))
    for words in (["search", "rotate"], ["review"], ["why", "src/search.py"]):
        repo.run(*words)
    # A search remembers words, not the text whole.
    assert "devtwin/search.jsonl" in traces(repo, word := SECRET.partition("-")[2])
    repo.store().purge(text=SECRET)
    assert traces(repo, word) == []


def test_a_local_board_and_a_sha256_one_are_purged_too(tmp_path):
    ana = Team(tmp_path / "team", "--object-format=sha256").join("ana")
    ana.store().create(SECRET)
    ana.git("gc", "-q")
    ana.store().init(sync=False)
    ana.store().purge(["1"])
    assert (ana.titles(), traces(ana)) == (["[erased]"], [])


@pytest.mark.parametrize("step", ["_move_local", "_stand_in", "_finish"])
def test_the_next_command_finishes_a_purge_that_was_cut_off(team, monkeypatch, step):
    (ana,) = team.clones(1)
    leak(team)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, step, lambda *_, **__: 1 / 0)
        ana.store().purge(text=SECRET)
    assert (ana.titles(), traces(ana)) == (["deploy"], [])
    ana.store().share()
    assert_gone(team, ana)


def _fetch_without_moving_a_ref(clone):
    clone.git("fetch", "-q", "--refmap=", "--no-write-fetch-head", "origin", LOG)
    assert "objects" in traces(clone)


def test_the_next_command_sweeps_what_a_sync_had_fetched_when_it_was_cut_off(team, monkeypatch):
    ana, ben = team.clones(2)
    leak(team)
    ana.store().purge(text=SECRET)
    ben.store().create("meanwhile")
    ben.store().share()

    def cut_off(*_, **__):
        _fetch_without_moving_a_ref(ana)
        raise ZeroDivisionError

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Transport, "fetch", cut_off)
        ana.store().share()
    assert (ana.titles(), traces(ana)) == (["deploy"], [])


def test_the_next_sync_sweeps_what_a_plain_fetch_left_when_it_was_cut_off(team):
    (ana,) = team.clones(1)
    leak(team)
    ana.store().purge(text=SECRET)
    _fetch_without_moving_a_ref(ana)
    ana.store().share()
    assert_gone(team, ana)


def test_a_clone_that_cannot_be_written_to_no_longer_shows_it(team):
    ana, ben = team.clones(2)
    leak(team)
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    ben.paste("chmod -R a-w .git")
    shown = ben.call(*unprivileged(), "devtwin", "task", "show", "1").stdout
    ben.paste("chmod -R u+w .git")
    assert "log in with [erased]" in shown


def test_a_commit_of_the_users_own_is_not_broken_and_is_named(repo):
    repo.store().create(SECRET)
    repo.git("tag", "backup", LOG)
    assert "ref or reflog of your own" in repo.run("purge", "1", "--yes")
    repo.git("fsck", "--strict")


def test_an_old_copy_of_the_ref_revives_nothing(team):
    (ana,) = team.clones(1)
    ana.store().create("deploy", body=SECRET)
    ana.git("tag", "backup", LOG)
    ana.store().purge(text=SECRET)
    ana.git("update-ref", LOG, "backup")
    ana.store().share()
    assert (traces(team.remote), ana.titles()) == ([], ["deploy"])


def test_a_purge_that_was_cut_off_before_it_began_changes_nothing(repo, monkeypatch):
    repo.store().create(SECRET)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, "begin", lambda *_, **__: 1 / 0)
        repo.store().purge(text=SECRET)
    assert repo.titles() == [SECRET]
