"""The refspec and the hooks, with which plain git carries the board."""

from contextlib import suppress
from enum import StrEnum

from devtwin.git.repository import Repository
from devtwin.model.errors import DevtwinError
from devtwin.model.values import frozen
from devtwin.sync import git_hooks
from devtwin.sync.remote import (
    HOME,
    NOT_TRACKING,
    Remote,
    check_ref,
    is_carried,
    refspecs,
    sync_remote,
)


class Pushes(StrEnum):
    """Which pushes publish the board."""

    EVERY = "every"
    #: Those of a branch that this clone fetches.
    TRACKED = "tracked"
    NONE = "none"


@frozen
class Reach:
    """Which of git's own commands carry the board."""

    fetch: bool
    push: Pushes


def reach_of(repository: Repository, remote: Remote) -> Reach:
    theirs = _users_refspecs(repository, remote)
    tracked = [each for each in theirs if f":refs/remotes/{remote.name}/" in each]
    if git_hooks.runs_before_push(repository):
        push = Pushes.EVERY
    elif not tracked or not git_hooks.would_run(repository):
        push = Pushes.NONE
    else:
        push = Pushes.EVERY if any("refs/heads/*:" in each for each in tracked) else Pushes.TRACKED
    return Reach(bool(theirs), push)


def hook_advice(repository: Repository, reach: Reach | None) -> tuple[str | None, str | None]:
    """Where `git push` cannot publish by itself: the line to add, and to which file."""
    if reach is None or reach.push == Pushes.EVERY:
        return None, None
    return git_hooks.HOOK_LINE, git_hooks.pre_push_path(repository)


def _users_refspecs(repository: Repository, remote: Remote) -> list[str]:
    listed = repository.config.get(f"remote.{remote.name}.fetch", [])
    return [each for each in listed if (remote.name, each) not in refspecs(repository)]


def _wanted(repository: Repository, remote: Remote | None) -> set[tuple[str, str]]:
    # Where a remote has no refspec, as in a bare clone, `git pull` merges its HEAD. Any refspec
    # would end that.
    if remote is None or not (theirs := _users_refspecs(repository, remote)):
        return set()
    # A mirror would also fetch the tracking ref that someone's `git push --mirror` left on the
    # remote, and git refuses to fetch two refs into one.
    is_mirror = any(each.lstrip("+") == "refs/*:refs/*" for each in theirs)
    return {(remote.name, each) for each in [remote.refspec, *[NOT_TRACKING] * is_mirror]}


def has_refspec(repository: Repository, remote: Remote) -> bool:
    """Whether the config is as `set_refspec` leaves it."""
    return set(refspecs(repository)) == _wanted(repository, remote)


def set_refspec(repository: Repository, remote: Remote | None) -> None:
    """Leave exactly this remote's refspec in the config."""
    wanted, present = _wanted(repository, remote), set(refspecs(repository))
    if remote:
        check_ref(remote)
    for name, refspec in present - wanted:
        repository.configure("--fixed-value", "--unset-all", f"remote.{name}.fetch", refspec)
    for name, refspec in wanted - present:
        # Unlike --add, this leaves one copy when two processes get here at once.
        repository.configure(
            "--fixed-value", "--replace-all", f"remote.{name}.fetch", refspec, refspec
        )


def remember_ref(repository: Repository, remote: Remote) -> None:
    """Note where on the remote the board lives, for devtwin and for plain git."""
    # A crash between the two must not leave what looks like a wish to move the board back.
    repository.configure("devtwin.remoteRef", remote.ref)
    repository.configure("devtwin.lastRef", remote.ref)
    if remote.name in dict(refspecs(repository)):
        set_refspec(repository, remote)


def wire(repository: Repository, remote: Remote | None) -> None:
    set_refspec(repository, remote)
    git_hooks.install(repository)


def unwire(repository: Repository) -> None:
    set_refspec(repository, None)
    git_hooks.remove(repository)


def is_wired(repository: Repository) -> bool:
    """Whether `init` or `sync` has said who can read the board. Until then it goes nowhere."""
    return is_carried(repository) and bool(repository.setting(HOME) or refspecs(repository))


def mend_hooks(repository: Repository) -> None:
    with suppress(DevtwinError, OSError):
        if is_carried(repository) and git_hooks.is_displaced(repository):
            git_hooks.install(repository)


def mend_refspec(repository: Repository) -> bool:
    """Put back what `git remote set-branches` drops, and say whether fetches had lacked it."""
    remote = sync_remote(repository)
    if not remote or not is_wired(repository) or has_refspec(repository, remote):
        return False
    from devtwin.sync.urls import fetch_place

    if repository.setting(HOME) not in (None, fetch_place(repository, remote.name)):
        return True
    was_lost = remote.name not in dict(refspecs(repository))
    with suppress(DevtwinError, OSError):
        set_refspec(repository, remote)
    return was_lost
