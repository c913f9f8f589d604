"""How far plain git carries the board in this clone."""

from devtwin.git.repository import Repository
from devtwin.model.values import frozen
from devtwin.sync import git_hooks
from devtwin.sync.remote import Remote
from devtwin.sync.wiring import users_refspecs


@frozen
class Reach:
    """Which of git's own commands carry the board."""

    fetch: bool
    #: `every` push, only one of a branch that is `tracked`, or `none`.
    push: str


def reach_of(repository: Repository, remote: Remote) -> Reach:
    theirs = users_refspecs(repository, remote)
    tracked = [each for each in theirs if f":refs/remotes/{remote.name}/" in each]
    if git_hooks.runs_before_push(repository):
        push = "every"
    elif not tracked or not git_hooks.would_run(repository):
        push = "none"
    else:
        push = "every" if any("refs/heads/*:" in each for each in tracked) else "tracked"
    return Reach(bool(theirs), push)
