"""A fresh clone joins the remote's board unattended, and publishes nothing."""

import os

import pytest

from devtwin.verbs import joining
from devtwin.verbs.joining import Joined, join
from tests.sync.scenes import script, stall


def count_connections(clone):
    counter = script(clone, ".git/count", 'echo >>"$0.log"; exec git upload-pack "$@"')
    clone.git("config", "remote.origin.uploadpack", counter)
    return lambda: len(clone.read(".git/count.log"))


@pytest.mark.parametrize("options", [[], ["--depth=1"], ["--filter=blob:none"]])
def test_a_fresh_clone_joins_and_plain_git_then_carries_the_board(team, options):
    team.clones(1)
    team.shared_task("port the tests")
    ben, before = team.clone("ben", *options), team.remote.git("for-each-ref")
    ben.git("config", "remote.origin.receivepack", "false")
    store = ben.store()
    assert join(store, 60) == Joined(joined=True)
    assert [task.title for task in store.ready().items] == ["port the tests"]
    assert (team.remote.git("for-each-ref"), ben.tip()) == (before, team.remote.tip())
    assert (join(ben.store()), ben.store().doctor().healthy) == (Joined(), True)


def test_a_remote_with_no_board_is_asked_once_and_the_clone_is_left_as_it_was(team):
    ana = team.clone("ana")
    connections, config = count_connections(ana), ana.read(".git/config")
    assert join(ana.store(), 60) == Joined()
    asked = connections()
    assert (join(ana.store()), connections(), ana.read(".git/config")) == (Joined(), asked, config)
    team.join("ben")
    assert ana.store().init().joined


def test_a_stalled_remote_ends_in_a_remedy_and_is_tried_again_later(team, monkeypatch):
    team.clones(1)
    stall(ben := team.clone("ben"))
    failed = join(ben.store(), 0.2)
    assert (failed.joined, failed.remedy) == (False, "devtwin init")
    assert "no answer in time" in failed.problem
    ben.git("config", "--unset", "remote.origin.uploadpack")
    assert join(ben.store(), 60) == failed
    monkeypatch.setattr(joining, "_RETRY_SECONDS", 0)
    assert join(ben.store(), 60).joined


def test_a_clone_that_opted_out_or_has_no_remote_joins_nothing(team, plain_repo):
    team.clones(1)
    ben = team.clone("ben")
    ben.git("config", "devtwin.sync", "false")
    for clone in (ben, plain_repo):
        assert (join(clone.store()), clone.tip()) == (Joined(), "")
    assert not os.path.exists(plain_repo.path / ".git/devtwin")


def test_a_fork_that_began_its_own_board_is_told_how_to_join_upstreams(team):
    team.clones(1)
    team.shared_task("port the tests")
    ben = team.clone("ben")
    ben.git("clone", "-q", "--bare", team.url, fork := team.folder / "fork.git")
    ben.git("remote", "set-url", "origin", fork)
    ben.store().init()
    ben.git("remote", "add", "upstream", team.url)
    (hint,) = (line for line in ben.run("init").splitlines() if "upstream has a board" in line)
    ben.paste(hint.partition(": ")[2])
    assert (ben.titles(), ben.store().init().board_upstream) == (["port the tests"], False)
