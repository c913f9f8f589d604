"""The board travels with plain git, and with `sync`."""

import pytest

from devtwin.sync import git_hooks
from tests.support.world import Clone
from tests.sync.scenes import LOG, TRACKING, assert_sound, script, stall

NOTICE = "readable by all who can read that remote"


def refspecs(clone, remote="origin"):
    return [
        s
        for s in clone.git("config", "--get-all", f"remote.{remote}.fetch").split()
        if "devtwin" in s
    ]


@pytest.mark.parametrize("bring", ["pull", "fetch"])
def test_plain_push_and_pull_put_a_write_in_the_next_brief(team, bring):
    ana, ben = team.clones(2)
    ben.run("brief")
    ana.store().create("port the tests")
    assert "devtwin: shared 1 write with origin" in ana.call("git", "push").stderr
    ben.git(bring)
    (change,) = ben.json("brief")["changed"]
    assert (change["task"]["title"], change["what"]) == ("port the tests", ["created"])


@pytest.mark.hooks
def test_a_pull_that_names_its_branch_brings_the_board_too(team):
    ana, ben = team.clones(2)
    ana.store().create("port the tests")
    tip = ana.commit()
    ana.git("push")
    ben.git("pull", "origin", "main")
    assert (ben.git("rev-parse", "HEAD"), ben.titles()) == (tip, ["port the tests"])


def test_init_says_who_can_read_the_board_and_a_fresh_clone_joins_it(team):
    ana = team.clone("ana")
    assert len([line for line in ana.run("init").splitlines() if NOTICE in line]) == 1
    assert team.remote.tip() == ""
    ana.store().create("port the tests")
    ana.git("push")
    ben = team.clone("ben")
    assert ben.run("init").startswith("Joined the board of team.atlas.")
    assert (ben.tip(), ben.titles()) == (ana.tip(), ["port the tests"])


def test_sync_says_what_came_and_went(team):
    ana, ben = team.clones(2)
    for title in ("one", "two"):
        ana.store().create(title)
    ben.store().create("three")
    assert ana.run("sync") == "Synced with origin: received 0 writes, sent 2.\n"
    traffic, numbers = ben.run("sync").splitlines()
    assert traffic == "Synced with origin: received 2 writes, sent 1."
    assert numbers.startswith("Two clones used the same task numbers") and numbers.count("#1-") == 2
    tip = team.remote.tip()
    assert ben.run("sync") == "Synced with origin: nothing new.\n"
    assert team.remote.tip() == tip


def test_no_sync_keeps_the_board_local_until_init_sync(team):
    team.clones(1)
    before, ben = team.remote.tip(), team.clone("ben")
    assert "stays in this clone" in ben.run("init", "--no-sync")
    ben.store().create("private")
    ben.store().init()
    assert ben.store().doctor(fix=True).healthy
    ben.git("push")
    error = ben.error("sync")
    assert (team.remote.tip(), refspecs(ben), ben.json("brief")["unshared"]) == (before, [], 0)
    ben.paste(error["details"]["remedy"] + " && git push")
    team.sync_all()
    assert_sound(ben, *team.members)
    assert len(ben.store().state.projects) == 1


def test_deinit_keeps_the_data_and_only_init_undoes_it(team):
    (ana,) = team.clones(1)
    ana.store().create("kept")
    before = team.remote.tip()
    ana.run("deinit")
    assert ana.store().doctor(fix=True).healthy
    ana.git("push")
    assert (team.remote.tip(), ana.titles()) == (before, ["kept"])
    assert ana.store().share().sent == 1
    assert (refspecs(ana), git_hooks.would_run(ana.store().git)) == ([], False)
    ana.store().init()
    ana.store().create("shared again")
    ana.git("push")
    assert team.remote.tip() == ana.tip()


def test_no_sync_after_deinit_refuses_sync_too(team):
    (ana,) = team.clones(1)
    ana.store().deinit()
    ana.store().init(sync=False)
    ana.store().deinit()
    ana.store().init()
    assert (ana.error("sync")["code"], refspecs(ana)) == ("DEVTWIN_LOCAL_ONLY", [])


def test_a_remote_added_later_gets_nothing_until_sync_has_said_who_can_read_it(repo, team):
    assert repo.error("sync")["code"] == "DEVTWIN_NO_REMOTE"
    repo.git("remote", "add", "hub", team.url)
    repo.git("push", "hub", "main:other")
    assert team.remote.tip() == ""
    assert NOTICE in repo.run("sync")
    repo.store().create("later")
    repo.git("push", "hub", "main:other")
    assert team.remote.tip() == repo.tip()


def test_sync_with_no_board_anywhere_changes_no_config(team):
    ana = team.clone("ana")
    config = ana.read(".git/config")
    assert ana.error("sync")["details"]["remedy"] == "devtwin init"
    assert ana.read(".git/config") == config


def test_offline_all_but_sync_works_and_the_brief_counts_what_is_unshared(team):
    (ana,) = team.clones(1)
    team.url.rename(away := team.folder / "away")
    assert "not synced with origin" in ana.run("init")
    ana.run("task", "add", "offline")
    ana.run("task", "claim", "1")
    assert "not synced: 2 writes not yet shared" in ana.run("brief")
    assert ana.error("sync")["code"] == "DEVTWIN_SYNC_FAILED"
    assert ana.error("task", "claim", "1", "--sync")["message"].startswith("not claimed")
    away.rename(team.url)
    ana.git("push")
    assert ana.json("brief")["unshared"] == 0


def test_a_stalled_remote_ends_sync_and_does_not_stop_init(team):
    (ana,) = team.clones(1)
    stall(ana)
    ana.git("config", "devtwin.timeout", "0.2")
    assert "no answer in 0.2 s" in ana.error("sync")["message"]
    assert "no answer in 0.2 s" in ana.store().init().offline
    ana.git("config", "devtwin.timeout", "soon")
    assert ana.error("sync")["code"] == "DEVTWIN_INVALID_INPUT"


def test_the_loser_of_a_race_merges_and_retries_and_never_forces(team):
    ana, ben = team.clones(2)
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    ana.store().create("first")
    ben.store().create("second")
    # Ana gets in between Ben's fetch and his push.
    overtake = f'git -C "{ana.path}" push -q --no-verify origin {LOG}; exec git receive-pack "$@"'
    ben.git("config", "remote.origin.receivepack", script(ben, ".git/overtake", overtake))
    synced = ben.store().share()
    assert (synced.received, synced.sent, ben.titles()) == (1, 1, ["first", "second"])
    assert team.remote.tip() == ben.tip()


@pytest.mark.parametrize("fetch", [[], ["--prune"]])
@pytest.mark.parametrize("harm", ["wiped", "rewound"])
def test_a_clone_that_only_read_a_write_restores_it_to_a_remote_that_lost_it(team, harm, fetch):
    ana, ben = team.clones(2)
    early = team.remote.tip()
    ana.store().create("the only copy")
    ana.store().share()
    ben.git("fetch")
    assert ben.titles() == ["the only copy"]
    team.remote.git("update-ref", *(["-d", LOG] if harm == "wiped" else [LOG, early]))
    team.remote.git("gc", "-q", "--prune=now")
    ben.git("fetch", *fetch)
    assert ben.titles() == ["the only copy"]
    ben.store().share()
    assert team.join("cat").titles() == ["the only copy"]
    assert ben.git("for-each-ref", "--format=%(refname)", "refs/devtwin-remotes") == TRACKING


def test_a_board_whose_refs_and_own_log_were_deleted_does_not_come_back_from_the_checkpoint(team):
    (ana,) = team.clones(1)
    team.shared_task("to be purged")
    for ref in (LOG, TRACKING):
        ana.git("update-ref", "-d", ref)
    (ana.path / ".git/devtwin/own.log").unlink()
    assert ana.titles() == []


def test_a_remote_at_a_new_url_gets_the_whole_board_when_asked(team):
    (ana,) = team.clones(1)
    team.shared_task("old")
    ana.git("init", "-q", "--bare", moved := team.folder / "moved.git")
    ana.git("remote", "set-url", "origin", moved)
    assert ana.store().share(accept_url=True).sent == 2
    assert Clone(moved).tip() == ana.tip()


def test_a_renamed_remote_still_carries_the_board_both_ways(team):
    ana, ben = team.clones(2)
    ben.git("remote", "rename", "origin", "hub")
    ana.store().create("from ana")
    ana.store().share()
    ben.git("pull")
    ben.store().create("from ben")
    ben.git("push")
    assert (team.remote.tip(), ben.store().state.unshared) == (ben.tip(), 0)
    ben.store().share()
    assert refspecs(ben, "hub") == ["+refs/devtwin/*:refs/devtwin-remotes/hub/*"]
    assert ben.git("for-each-ref", TRACKING) == ""
    assert ben.titles() == ["from ana", "from ben"]


def test_removing_the_remote_keeps_what_was_only_fetched(team):
    ana, ben = team.clones(2)
    ana.store().create("fetched")
    ana.store().share()
    ben.git("fetch")
    ben.git("remote", "remove", "origin")
    assert (ben.titles(), ben.store().doctor().healthy) == (["fetched"], True)


def test_several_remotes_and_no_origin_ask_for_a_choice(repo, team):
    for name in ("hub", "lab"):
        repo.git("remote", "add", name, team.url)
    repo.paste(repo.error("sync")["details"]["remedy"])
    assert (team.remote.tip(), refspecs(repo, "lab")) == (repo.tip(), [])


def test_sync_goes_through_url_rewriting_and_the_users_ssh_command(team):
    (ana,) = team.clones(1)
    ssh = script(ana, ".git/ssh", 'echo used >>"$0.log"; for last; do :; done; exec sh -c "$last"')
    ana.git("config", "core.sshCommand", ssh)
    ana.git("config", f"url.ssh://forge.invalid{team.folder}/.insteadOf", "work:")
    ana.git("remote", "set-url", "origin", "work:atlas.git")
    ana.store().create("by ssh")
    ana.store().share()
    assert (team.remote.tip(), ana.read(".git/ssh.log")) == (ana.tip(), "used\nused\n")


def test_nothing_personal_reaches_the_remote_and_other_tools_stay_clean(team, home):
    ana = team.clone("ana")
    ana.run("init", "--preference", "tone=laconic")
    ana.store().add_record("exports", kind="fact", sources=[str(ana.path / "src/export.py")])
    ana.git("push")
    everything = team.remote.git("log", "-p", LOG)
    assert "src/export.py" in everything
    assert [word for word in ("laconic", str(home), str(team.folder)) if word in everything] == []
    for clone in (ana, team.remote):
        clone.git("gc", "-q", "--prune=now")
        assert clone.call("git", "fsck", "--strict").stdout == ""
        assert set(clone.git("for-each-ref", "--format=%(objecttype)").split()) == {"commit"}
        assert clone.git("log", "--format=%s", "--exclude=refs/devtwin*", "--all") == "start"
    assert (ana.git("status", "--porcelain"), "devtwin" in ana.git("branch", "-a")) == ("", False)
