"""The commits that made a difference to something, out of all that touched its files."""

from collections.abc import Callable, Iterable
from functools import cache

from devtwin.evidence.files import Files
from devtwin.evidence.tracing import GIT_SECONDS

_MOST_WALKED = 300
_MOST_NAMED = 10


def causes(
    files: Files,
    paths: Iterable[str],
    since: str | None,
    state_in: Callable[[Files], object],
    cited: object,
) -> tuple[str, ...]:
    """Newest first, back to the last commit whose state was the cited one.

    As in `git blame`, a merge is a cause only if it differs from each of its parents.
    """
    worktree = files.worktree
    since = since if files.since(since).known else None
    options = (
        f"-{_MOST_WALKED}",
        "--topo-order",
        "--parents",
        worktree.head,
        since and f"^{since}",
    )
    listed = worktree.git_at_root("rev-list", *options, "--", *paths, timeout=GIT_SECONDS)
    history = [line.split() for line in listed] if worktree.head else []
    state = cache(lambda commit: state_in(files.at(commit)))
    found, has_stood = [], False
    wanted = {history[0][0]} if history else set()
    for commit, *parents in history:
        if commit not in wanted:
            continue
        if state(commit) == cited:
            has_stood = True
        elif same := [parent for parent in parents if state(parent) == state(commit)]:
            wanted.add(same[0])
        elif parents:
            found.append(commit)
            wanted.update(parents)
    # Without either end of the story, any commit would be a guess.
    if not found or not (since or has_stood):
        return ()
    named = found if len(found) <= _MOST_NAMED else [*found[: _MOST_NAMED - 1], found[-1]]
    log = ("log", "--no-walk=unsorted", "-s", "--no-show-signature", "--format=%h %s (%an, %as)")
    return tuple(filter(None, worktree.git_at_root(*log, *named, "--", timeout=GIT_SECONDS)))
