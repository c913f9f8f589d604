"""Commits that the remote is known to lack. With no network to ask, doubt means pushed."""

import re
from collections import Counter
from contextlib import suppress
from fnmatch import fnmatchcase

from devtwin.git.repository import Repository
from devtwin.git.worktree import Worktree
from devtwin.store.locking import replace_file
from devtwin.sync.git_hooks import runs_before_push
from devtwin.sync.remote import remote_names

_NOTED = "pushed.txt"
_MOST_NOTED = 200
# Reflog entries that only move to a commit, which may have come from a tag or a pull request.
_ONLY_MOVES = re.compile(
    r"(?:checkout|reset|clone|fetch|branch|Branch|update by push|initial pull)\b"
    r"|[^:]*\((?:start|finish|abort|reset)\):|.*: (?:[Ff]ast-forward|storing head|forced-update)|$"
)


def unpushed_commits(worktree: Worktree) -> int:
    repository, branch = worktree.repository, worktree.branch or "HEAD"
    remote = _push_remote(repository, branch)
    if not (worktree.head and remote and _push_would_show(repository, remote, branch)):
        return 0
    pushed = ("--remotes", "FETCH_HEAD", *_noted(repository))
    walk = ("rev-list", "--ignore-missing", worktree.head, "--not", *pushed, "--")
    ahead = set(repository.run(*walk).checked().split())
    if ahead and not runs_before_push(repository):
        # Gerrit has these if `git review` or a person pushed them, which nothing here has seen.
        ahead -= set(repository.run(*walk[:-1], "--grep=^Change-Id: I", "--").out.split())
    if not ahead or _upstream_is_gone(repository, remote, branch):
        return 0
    return len(ahead - _from_elsewhere(repository, ahead))


def note_push(repository: Repository, arguments: list[str], *, refused: bool) -> None:
    """Keep what `git push` sends where no remote-tracking branch will show it.

    A pre-push hook cannot know the outcome, so a refusal takes its note back, and no earlier one.
    """
    if refused and not runs_before_push(repository):
        return
    branch = repository.run("branch", "--show-current").out.strip() or "HEAD"
    remote, *refspecs = arguments or [_push_remote(repository, branch) or ""]
    commits: list[str] = []
    for refspec in refspecs or repository.config.get(f"remote.{remote}.push") or ["HEAD"]:
        source, _, target = refspec.removeprefix("+").replace("*", branch).partition(":")
        target = target or (branch if source in ("HEAD", "@") else source)
        if source and not _push_would_show(repository, remote, target):
            commits += filter(None, [repository.commit_of(source)])
    if commits:
        noted = _noted(repository)
        kept = list((Counter(noted) - Counter(commits)).elements()) if refused else commits + noted
        with suppress(OSError):
            replace_file(repository.local_file(_NOTED), [" ".join(kept[:_MOST_NOTED]).encode()])


def _noted(repository: Repository) -> list[str]:
    with suppress(OSError), open(repository.local_file(_NOTED), errors="replace") as file:
        return re.findall(r"[0-9a-f]{40,}", file.read())
    return []


def _push_remote(repository: Repository, branch: str) -> str | None:
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    chosen = (name for name in map(repository.setting, keys) if name and name != ".")
    names = remote_names(repository)
    return next(chosen, "origin" if "origin" in names else next(iter(names), None))


def _push_would_show(repository: Repository, remote: str, target: str) -> bool:
    """Git keeps no trace of a push to a URL, or to a ref that the clone does not fetch."""
    refspecs = repository.config.get(f"remote.{remote}.fetch", [])
    ends = [refspec.removeprefix("+").partition(":") for refspec in refspecs]
    name = target if target.startswith("refs/") else f"refs/heads/{target}"
    return any(
        fnmatchcase(name, source) and target.startswith("refs/remotes/")
        for source, _, target in ends
    ) and not any(fnmatchcase(name, source[1:]) for source, _, _ in ends if source[:1] == "^")


def _upstream_is_gone(repository: Repository, remote: str, branch: str) -> bool:
    """The branch was pushed and then deleted there, as after a squash merge."""
    track = repository.start("for-each-ref", "--format=%(upstream:track)", f"refs/heads/{branch}")
    # A clone of an empty repository names an upstream that never was.
    others = repository.run("for-each-ref", "--count=1", f"refs/remotes/{remote}/")
    return track.wait().out.strip() == "[gone]" and bool(others.out)


def _from_elsewhere(repository: Repository, commits: set[str]) -> set[str]:
    """Those that no reflog shows being made in this clone; none if it keeps no reflog."""
    reflog = repository.run("log", "-g", "--all", "--no-show-signature", "--format=%H %gs").out
    entries = [line.partition(" ") for line in reflog.split("\n") if line]
    made = {commit for commit, _, why in entries if commit in commits and _makes_a_commit(why)}
    return commits - made if entries else set()


def _makes_a_commit(reason: str) -> bool:
    return reason.startswith("commit") or not _ONLY_MOVES.match(reason)
