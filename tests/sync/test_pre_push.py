"""The hook publishes the board, and never gets in the way of the user's push."""

import os
import shutil
from types import SimpleNamespace

import pytest

from devtwin import DevtwinError
from devtwin.sync.git_hooks import HOOK_LINE
from devtwin.verbs import sharing
from tests.support.world import Clone, git_version
from tests.sync.scenes import LOG, script, stall

pytestmark = pytest.mark.hooks


@pytest.fixture
def ana(team):
    """A clone with a commit and a write that the remote lacks."""
    (ana,) = team.clones(1)
    ana.store().create("unshared")
    ana.commit()
    return ana


def hook_file():
    return ".git/hooks/reference-transaction" if git_version() < (2, 54) else ".git/config"


def pushed(team, clone):
    code = team.remote.git("rev-parse", "main") == clone.git("rev-parse", "HEAD")
    return {"code": code, "board": team.remote.tip() == clone.tip()}


def test_a_dry_run_sends_nothing_however_it_is_spelt(team, ana):
    ana.git("config", "alias.try", "push --dry-run")
    for words in ("push --dry-run", "push -n", "push -vn origin main", "push --dry", "try"):
        ana.git(*words.split())
    assert pushed(team, ana) == {"code": False, "board": False}


def test_a_push_to_a_fork_takes_no_board_there(team, ana):
    ana.git("init", "-q", "--bare", fork := team.folder / "fork.git")
    ana.git("remote", "add", "fork", fork)
    ana.git("push", "fork", "main")
    ana.git("push", fork, "main:again")
    assert (Clone(fork).tip(), pushed(team, ana)["board"]) == ("", False)


@pytest.mark.parametrize("words", [["--mirror"], ["origin", "main", LOG]])
def test_a_push_that_names_the_boards_ref_itself_succeeds(team, ana, words):
    ana.git("push", *words)
    assert pushed(team, ana) == {"code": True, "board": True}


def test_hooks_can_be_switched_off(team, ana):
    ana.git("push", env={"DEVTWIN_HOOKS": "off"})
    assert pushed(team, ana) == {"code": True, "board": False}


def test_the_hook_merges_when_the_remote_is_ahead(team, ana):
    ben = team.join("ben")
    ben.store().create("first")
    ben.store().share()
    ana.git("push")
    assert (pushed(team, ana), ana.titles()) == (
        {"code": True, "board": True},
        ["first", "unshared"],
    )


def test_the_push_goes_on_when_the_board_cannot(team, ana):
    ana.git("config", "devtwin.remoteRef", "no such ref")
    assert "git config devtwin.remoteRef" in ana.call("git", "push").stderr
    assert pushed(team, ana) == {"code": True, "board": False}


def test_a_dangling_tracking_ref_stops_neither_the_push_nor_the_board(team, ana):
    ana.write(".git/refs/devtwin-remotes/origin/log", "1" * 40 + "\n")
    ana.git("push")
    assert pushed(team, ana) == {"code": True, "board": True}


def test_the_push_goes_on_when_devtwin_is_gone(team, ana):
    name = hook_file()
    ana.write(name, ana.read(name).replace("/python", "/gone").replace(" devtwin >", " gone >"))
    ana.git("push")
    assert pushed(team, ana) == {"code": True, "board": False}


def test_the_hook_gives_up_on_a_stalled_remote_and_on_a_held_lock(ana, monkeypatch):
    monkeypatch.setattr(sharing, "_HOOK_SECONDS", 0.3)
    stall(ana)
    with pytest.raises(DevtwinError, match="no answer in time"):
        sharing.push_along(ana.store(), "origin", [])
    with ana.store().log.lock(), pytest.raises(DevtwinError, match="another devtwin"):
        sharing.push_along(ana.store(), "origin", [])


def _own_hook(clone):
    script(clone, ".git/hooks/reference-transaction", "true")
    return script(clone, ".git/hooks/pre-push", 'cat >"$0.input"')


def _hooks_path(clone):
    clone.git("config", "core.hooksPath", "hooks")
    return script(clone, "hooks/pre-push", 'cat >"$0.input"')


def _linked_folder(clone):
    clone.paste("rm -r .git/hooks && ln -s ../hooks .git/hooks")
    return script(clone, "hooks/pre-push", 'cat >"$0.input"')


@pytest.fixture(params=[_own_hook, _hooks_path, _linked_folder])
def theirs(team, request):
    """A clone that had a pre-push hook before it had a board."""
    clone = team.clone("ana")
    hook = request.param(clone)
    clone.commit()
    text, done = hook.read_text(), clone.store().init()
    assert hook.read_text() == text
    return SimpleNamespace(clone=clone, hook=hook, text=text, done=done)


def test_the_line_for_someone_elses_hook_publishes_and_leaves_it_its_input(team, theirs):
    if git_version() < (2, 54):
        assert theirs.done.hook_line == HOOK_LINE
        assert theirs.hook.samefile(theirs.done.hook_file)
        assert not theirs.clone.store().doctor(fix=True).healthy
    else:
        theirs.clone.git("config", "--remove-section", "hook.devtwin")
    theirs.hook.write_text(theirs.text.replace("\n", f"\n{HOOK_LINE}\n", 1))
    theirs.clone.git("push")
    assert pushed(team, theirs.clone) == {"code": True, "board": True}
    assert theirs.hook.with_suffix(".input").read_text().startswith("refs/heads/main ")
    assert theirs.clone.store().doctor().healthy


@pytest.mark.needs_git(2, 54)
def test_a_recent_git_runs_the_hook_from_its_config_beside_the_other(team, theirs):
    clone = theirs.clone
    assert theirs.done.hook_line is None
    clone.store().init()
    clone.git("push", "--dry-run")
    assert team.remote.tip() == ""
    clone.git("push")
    assert pushed(team, clone) == {"code": True, "board": True}
    assert theirs.hook.with_suffix(".input").read_text().startswith("refs/heads/main ")
    clone.store().deinit()
    assert ("[hook" in clone.read(".git/config"), theirs.hook.read_text()) == (False, theirs.text)


def test_a_line_that_the_user_added_to_devtwins_hook_survives_init_and_deinit(ana):
    if git_version() >= (2, 54):
        pytest.skip("a recent git needs no hook file")
    ana.write(hook_file(), edited := ana.read(hook_file()) + "make lint\n")
    assert ana.store().init().hook_line is None
    ana.store().deinit()
    assert ana.read(hook_file()) == edited


@pytest.mark.parametrize("option", ["--depth=1", "--single-branch"])
def test_a_branch_that_the_clone_does_not_fetch_publishes_too(team, option, monkeypatch):
    path = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv(
        "PATH", os.pathsep.join(p for p in path if not shutil.which("git-lfs", path=p))
    )
    if not shutil.which("git"):
        pytest.skip("Git LFS is installed beside git, and is left the pre-push hook")
    team.clones(1)
    ben = team.join("ben", option)
    ben.git("checkout", "-qb", "fix")
    ben.store().create("unshared")
    ben.commit()
    assert ben.store().doctor().healthy
    ben.git("push", "origin", "fix")
    assert team.remote.tip() == ben.tip()
    ben.run("deinit")
    assert not (ben.path / ".git/hooks/pre-push").exists()
