"""`doctor --fix` repairs, and neither discards a write nor brings back one that failed."""

import shutil

import pytest

from devtwin import DevtwinError
from tests.support.world import Team
from tests.sync.scenes import (
    LOG,
    TRACKING,
    assert_sound,
    blob,
    creation,
    entry,
    left_long_ago,
    object_file,
    unprivileged,
)

NOWHERE = "1" * 40


@pytest.fixture
def ana(team, pair):
    shutil.rmtree(team.members.pop().path)
    team.shared_task("shared")
    pair[0].store().create("unshared")
    return pair[0]


def problems(clone, **options):
    findings = clone.store().doctor(**options).findings
    return [finding.check for finding in findings if finding.status == "problem"]


def last_entry(clone):
    return f"{LOG}:" + clone.git("ls-tree", "-r", "--name-only", LOG, "log").split()[-1]


def empty(path):
    path.unlink()
    path.touch()


def test_a_healthy_clone_passes_every_check_and_a_fix_changes_nothing(ana):
    before = ana.tip(), ana.read(".git/config")
    lines = ana.run("doctor", "--fix").splitlines()
    assert lines[:7] == [
        "ok      locks",
        "ok      refs",
        "ok      blobs",
        "ok      checkpoint",
        "note    refspec: not synced: 1 write not yet on origin",
        "          devtwin sync",
        "ok      hook",
    ]
    assert (ana.tip(), ana.read(".git/config")) == before


HARMS = {
    "a dangling ref": lambda c: c.write(f".git/{LOG}", NOWHERE + "\n"),
    "an empty ref": lambda c: c.write(f".git/{LOG}", ""),
    "a ref to a blob": lambda c: c.git("update-ref", LOG, blob(c, b"x")),
    "a ref to code": lambda c: c.git("update-ref", LOG, "HEAD"),
    "a dangling tracking ref": lambda c: c.write(f".git/{TRACKING}", NOWHERE + "\n"),
    "one of a removed remote": lambda c: c.write(".git/refs/devtwin-remotes/x/log", NOWHERE + "\n"),
    "a lost commit": lambda c: object_file(c, LOG).unlink(),
    "a lost older commit": lambda c: object_file(c, LOG + "~").unlink(),
    "an emptied tree": lambda c: empty(object_file(c, LOG + ":log")),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_broken_ref_is_rebuilt_with_every_write(team, ana, harm):
    HARMS[harm](ana)
    assert problems(ana) == ["refs"]
    assert problems(ana, fix=True) == []
    assert ana.titles() == ["shared", "unshared"]
    ana.git("pull")
    ana.git("push")
    assert_sound(ana, team.join("ben"))


@pytest.mark.parametrize("harm", sorted(set(HARMS) - {"a lost older commit"}))
def test_the_next_write_heals_a_broken_ref_unaided_and_with_no_remote(repo, harm):
    repo.store().create("only here")
    HARMS[harm](repo)
    repo.store().create("more")
    assert repo.titles() == ["more", "only here"]
    repo.git("fsck", "--connectivity-only", "--no-dangling")


@pytest.mark.needs_git(2, 45)
def test_a_dangling_ref_is_rebuilt_in_a_reftable(tmp_path):
    ana = Team(tmp_path / "team").join("ana", "--ref-format=reftable")
    ana.store().create("unshared")
    object_file(ana, LOG).unlink()
    assert (problems(ana), problems(ana, fix=True), ana.titles()) == (["refs"], [], ["unshared"])


def test_a_repair_does_not_bring_back_a_write_that_was_refused(ana):
    devtwin = [*unprivileged(), "devtwin"]
    ana.paste("chmod a-w .git/refs/devtwin")
    assert "nothing was written" in ana.call(*devtwin, "task", "add", "failed", status=1).stderr
    ana.paste("chmod u+w .git/refs/devtwin")
    ana.git("update-ref", "-d", LOG)
    assert (problems(ana, fix=True), ana.titles()) == ([], ["shared", "unshared"])


def test_a_repair_does_not_bring_back_a_claim_that_the_remote_refused(team, ana):
    ana.git("config", "remote.origin.receivepack", "false")
    with pytest.raises(DevtwinError, match="not claimed"):
        ana.store().claim(1, sync=True)
    shutil.rmtree(ana.path / ".git/devtwin")
    ana.git("update-ref", "-d", LOG)
    assert (problems(ana, fix=True), ana.store().task(1).claim) == ([], None)


def test_a_repair_does_not_take_the_projects_own_files_for_entries(ana):
    for number, keep in enumerate(["commit -qm data", "stash -q", "status"], 70):
        (data,) = entry(creation("test data", number)).values()
        ana.write(f"{number}.json", data.replace(b": ", b":"))
        ana.paste(f"git add -A && git {keep}")
    ana.git("update-ref", "-d", LOG)
    assert (problems(ana, fix=True), ana.titles()) == ([], ["shared", "unshared"])


@pytest.mark.parametrize("harm", [empty, lambda path: path.unlink()], ids=["corrupt", "missing"])
def test_a_damaged_blob_is_fetched_again(ana, harm):
    ana.store().share()
    harm(object_file(ana, last_entry(ana)))
    assert (problems(ana)[0], problems(ana, fix=True)) == ("blobs", [])
    assert ana.titles() == ["shared", "unshared"]
    assert_sound(ana)


def test_a_blob_that_was_never_shared_is_put_back_from_the_own_log(ana):
    object_file(ana, last_entry(ana)).unlink()
    assert (problems(ana), problems(ana, fix=True)) == (["blobs"], [])
    assert_sound(ana)


def test_a_blob_that_nobody_has_stays_a_problem_and_the_checkpoint_keeps_its_copy(ana):
    object_file(ana, last_entry(ana)).unlink()
    (ana.path / ".git/devtwin/own.log").unlink()
    assert problems(ana, fix=True) == ["blobs"]
    assert ana.titles() == ["shared", "unshared"]


def test_a_checkpoint_that_disagrees_with_the_log_is_folded_again(ana):
    state = ana.store().state
    state.open_cards.discard(state.open_tasks[0].id)
    state.checkpoint.save()
    assert (problems(ana), problems(ana, fix=True)) == (["checkpoint"], [])
    assert ana.titles() == ["shared", "unshared"]


def test_the_refspec_and_the_hook_are_put_back(team, ana):
    ana.paste("git config --unset remote.origin.fetch devtwin && chmod -x .git/hooks/*")
    ana.git("config", "hook.devtwin.enabled", "false")
    assert "problem refspec" in ana.run("doctor", status=1)
    assert (problems(ana), problems(ana, fix=True)) == (["refspec", "hook"], [])
    ana.git("push")
    assert team.remote.tip() == ana.tip()


def test_only_devtwins_own_stale_locks_are_removed(ana):
    names = (
        f"{LOG}.lock",
        f"{TRACKING}.lock",
        "objects/ab/cd.lock",
        "packed-refs.lock",
        "index.lock",
    )
    locks = [left_long_ago(ana, f".git/{name}") for name in names]
    assert (problems(ana), problems(ana, fix=True)) == (["locks"] * 4, ["locks"])
    assert [lock.name for lock in locks if lock.exists()] == ["packed-refs.lock", "index.lock"]


def test_a_fix_does_not_wire_up_a_clone_that_has_no_board(team):
    ana = team.clone("ana")
    config = ana.read(".git/config")
    assert "devtwin init" in ana.run("doctor", "--fix", status=1)
    assert ana.read(".git/config") == config
    assert [hook for hook in ana.path.glob(".git/hooks/*") if not hook.suffix] == []


def test_a_repair_does_not_wait_for_a_remote_that_has_no_board(team):
    ana = team.clone("ana")
    ana.store().init()
    ana.git("config", "devtwin.timeout", "20")
    ana.paste(f"git update-ref -d {LOG} && rm -r .git/devtwin")
    findings = ana.store().doctor(fix=True).findings
    assert [each.message for each in findings if "not synced" in (each.message or "")] == []
