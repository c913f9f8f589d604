"""Hosts that demand a name or a signature, and what is said when one refuses."""

import shutil
import time

import pytest

from devtwin.sync.belonging import identify
from tests.sync.scenes import LOG, assert_sound, script

NEW_COMMITS = "read old new ref; for c in $(git rev-list $new --not --glob=refs/*); do {}; done"


@pytest.fixture
def ana(team):
    (ana,) = team.clones(1)
    ana.store().create("unshared")
    identify(ana.store().git_log, "origin")
    return ana


def rule(team, body):
    script(team.remote, "hooks/pre-receive", body)


@pytest.fixture
def key(ana, home):
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    ana.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    ana.git("config", "gpg.format", "ssh")
    ana.git("config", "user.signingKey", home / "key")


def demand_signatures(team):
    check = 'git cat-file commit $c | grep -q ^gpgsig || { echo "Commits must be signed"; exit 1; }'
    rule(team, NEW_COMMITS.format(check))


@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        ("Only branches and tags may be pushed", "devtwin offer"),
        ("Push blocked: a secret was found in refs/devtwin/log", None),
        ("The repository is frozen for the release", None),
        ("Commits must be signed", "git config commit.gpgSign true && devtwin sync"),
    ],
)
def test_a_refusal_gives_the_hosts_reason_and_only_a_remedy_that_could_help(
    team, ana, said, remedy
):
    ana.git("config", "gpg.program", "false")
    rule(team, f"echo '{said}'; exit 1")
    error = ana.error("sync")
    assert (said in error["message"], error["details"].get("remedy")) == (True, remedy)


def test_commits_carry_the_identity_that_git_would_give_them(ana):
    ana.git("config", "author.name", "Ana A.")
    ana.run("task", "add", "more", env={"GIT_COMMITTER_EMAIL": "ci@example.com"})
    shown = ana.git("log", "-1", "--format=%an %ae, %cn %ce", LOG)
    assert shown == "Ana A. ana@example.com, Ana ci@example.com"


def test_writes_made_under_an_earlier_address_go_out_under_the_present_one(team, ana):
    check = "git log -1 --format=%ce $c | grep -q work || { echo 'Unknown committer'; exit 1; }"
    rule(team, NEW_COMMITS.format(check))
    assert "Unknown committer" in ana.error("sync")["message"]
    ana.git("config", "user.email", "ana@work.example")
    ana.store().share()
    assert team.join("ben").titles() == ["unshared"]


@pytest.mark.parametrize("always", ["true", "false"])
def test_a_host_that_demands_signatures_gets_them(team, ana, key, always):
    demand_signatures(team)
    ana.git("config", "commit.gpgSign", always)
    ana.store().share()
    ana.store().claim(1, sync=True)
    ana.store().share()
    tip = team.remote.tip()
    assert (ana.store().share().sent, team.remote.tip(), ana.store().state.unshared) == (0, tip, 0)
    assert_sound(ana, team.join("ben"))


def test_a_signed_notice_of_a_move_is_followed(team, ana, key):
    ben = team.join("ben")
    demand_signatures(team)
    ana.git("config", "commit.gpgSign", "true")
    ana.git("config", "devtwin.remoteRef", "devtwin")
    ana.store().share()
    assert (ben.store().share().ref, ben.titles()) == ("refs/heads/devtwin", ["unshared"])


@pytest.mark.parametrize("asks", [False, True])
def test_settings_to_sign_do_not_break_sync_where_git_cannot(team, ana, asks):
    for name, value in {"push.gpgSign": 1, "commit.gpgSign": 1, "gpg.program": "false"}.items():
        ana.git("config", name, value)
    if asks:
        team.remote.git("config", "receive.certNonceSeed", "seed")
    assert (ana.store().share().sent, team.remote.tip()) == (1, ana.tip())


def test_a_host_that_demands_a_signed_push_gets_one(team, ana, key):
    team.remote.git("config", "receive.certNonceSeed", "seed")
    rule(team, 'test -n "$GIT_PUSH_CERT"')
    ana.git("config", "push.gpgSign", "true")
    assert ana.store().share().sent == 1


def test_a_clock_before_1970_makes_a_commit_that_a_strict_remote_takes(team, ana, monkeypatch):
    team.remote.git("config", "receive.fsckObjects", "true")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: -86400.0)
        ana.store().create("long ago")
    ana.store().share()
    assert team.remote.tip() == ana.tip()
