"""Git LFS, pre-commit, husky and lefthook work as without devtwin, whichever came first."""

import shutil

import pytest

from devtwin.sync.git_hooks import HOOK_LINE
from tests.support.world import git_version
from tests.sync.scenes import script

pytestmark = pytest.mark.hooks

GATE = "echo ran >>.git/ran; test ! -e .git/veto"
PRE_COMMIT = f"""
repos:
- repo: local
  hooks:
  - {{id: gate, name: gate, entry: "sh -c '{GATE}'", language: system, always_run: true,
      stages: [pre-push]}}
"""
#: Each tool's file of settings, and the command that installs its hooks.
TOOLS = {
    "pre-commit": (".pre-commit-config.yaml", PRE_COMMIT, "pre-commit install -t pre-push"),
    "husky": (".husky/pre-push", GATE, "husky"),
    "lefthook": ("lefthook.yml", f"pre-push: {{jobs: [{{run: '{GATE}'}}]}}", "lefthook install"),
}
OLD_HOOK = (
    "# Written by devtwin, to publish the board with each push. `devtwin deinit` removes it.\n"
    'if [ -x /gone ]; then /gone -P -m devtwin pre-push "$@"; '
    'elif command -v devtwin >/dev/null; then devtwin pre-push "$@"; fi; true'
)


def require(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def in_order(first, clone, install):
    steps = [lambda: clone.store().init(), install]
    return [step() for step in steps[:: 1 if first == "devtwin" else -1]]


@pytest.mark.parametrize("first", ["devtwin", "the tool"])
@pytest.mark.parametrize("tool", TOOLS)
def test_a_hook_manager_guards_the_push_and_the_board_goes_along(team, tool, first):
    require(tool)
    name, settings, command = TOOLS[tool]
    ana, control = team.clone("ana"), team.clone("control")
    for clone in (ana, control):
        clone.write(name, settings)
        clone.commit()
    said = []
    in_order(first, ana, lambda: said.append(ana.paste(command)))
    assert said == [control.paste(command)]
    ana.run("task", "add", "goes along")
    ana.git("push")
    assert (ana.read(".git/ran"), team.remote.tip()) == ("ran\n", ana.tip())
    assert (ana.git("status", "--porcelain"), ana.store().doctor().healthy) == ("", True)

    ana.write(".git/veto", "")
    ana.write("more", "")
    ana.commit()
    ana.git("push", status=1)
    ana.store().deinit()
    ana.git("push", status=1)
    assert ana.read(".git/ran") == "ran\n" * 3


def add_poster(clone):
    clone.git("lfs", "track", "*.psd")
    clone.write("poster.psd", "layers")
    clone.commit()


@pytest.fixture
def lfs(team):
    require("git-lfs")
    team.remote.git("lfs", "install", "--skip-repo")


@pytest.mark.parametrize(
    ("first", "command"),
    [("devtwin", "lfs install"), ("devtwin", "version"), ("lfs", "lfs install")],
)
def test_a_push_takes_lfs_files_and_the_board(team, lfs, first, command):
    ana = team.clone("ana")
    in_order(first, ana, lambda: ana.git(*command.split()))
    add_poster(ana)
    ana.git("push")
    assert (team.clone("ben").read("poster.psd"), team.remote.tip()) == ("layers", ana.tip())


@pytest.mark.parametrize("next_command", ["git push", "devtwin brief && git push"])
def test_the_hook_of_the_first_release_makes_way_for_lfs(team, lfs, next_command):
    ana = team.join("ana")
    script(ana, ".git/hooks/pre-push", OLD_HOOK)
    add_poster(ana)
    assert not ana.store().doctor().healthy
    ana.paste(next_command)
    assert team.clone("ben").read("poster.psd") == "layers"
    assert ("git lfs" in ana.read(".git/hooks/pre-push"), ana.store().doctor().healthy) == (
        True,
    ) * 2


@pytest.mark.parametrize(
    ("body", "runs"),
    [(HOOK_LINE, True), (f"exit 0\n{HOOK_LINE}", False), (f"# {HOOK_LINE}", False)],
)
def test_doctor_judges_a_hook_by_what_would_run(team, body, runs):
    ana = team.join("ana")
    ana.git("config", "core.hooksPath", "hooks")
    ana.git("config", "hook.devtwin.enabled", "false")
    script(ana, "hooks/pre-push", body)
    ana.store().create("perhaps")
    ana.git("push")
    assert (ana.store().doctor().healthy, team.remote.tip() == ana.tip()) == (runs, runs)


def test_one_push_of_many_branches_starts_each_hook_once_and_a_fetch_never(team):
    ana = team.join("ana")
    spy = script(ana, ".git/spy/sitecustomize.py", "")
    spy.write_text(f"open({str(ana.path / '.git/starts')!r}, 'a').write('x')")
    env = {"PYTHONPATH": str(spy.parent)}
    for name in ("push-one", "push-two", "push-three"):
        ana.git("branch", name)
    ana.git("push", "--all", env=env)
    ana.git("push", "--no-verify", env=env)
    assert ana.read(".git/starts") == ("x" if git_version() < (2, 54) else "xx")
    ana.store().create("stays here")
    ana.git("update-ref", "-d", "refs/remotes/origin/push-one")
    ana.git("fetch", "origin", "push-one")
    assert team.remote.tip() != ana.tip()


def test_a_clone_of_one_branch_says_which_pushes_carry_the_board(team):
    ana = team.clone("ana", "--depth=1")
    done = ana.store().init()
    # Only Git LFS keeps devtwin from the pre-push file.
    if git_version() < (2, 54) and shutil.which("git-lfs"):
        assert done.reach.push == "tracked"
        script(ana, done.hook_file, done.hook_line)
    ana.git("push", "origin", "main:side")
    assert (team.remote.tip(), ana.store().init().reach.push) == (ana.tip(), "every")


def test_a_hook_that_someone_removed_stays_removed(team):
    ana = team.join("ana")
    ana.paste("rm -r .git/hooks; git config --remove-section hook.devtwin; true")
    ana.run("task", "add", "stays here")
    ana.run("brief")
    ana.git("push")
    assert team.remote.tip() != ana.tip()


def test_husky_in_a_later_worktree_carries_the_board_too(team):
    require("husky")
    ana = team.clone("ana")
    ana.call("husky")
    ana.store().init()
    side = ana.worktree("side")
    side.call("husky")
    side.store().create("from the side")
    side.git("push", "origin", "side")
    assert team.remote.tip() == side.tip()
