"""What became of a file or folder that is no longer there."""

import os
import time
from collections import Counter
from typing import NamedTuple

from devtwin.git.worktree import Worktree

_MOST_RENAMES = 8


class Fate(NamedTuple):
    #: The commit that took it away, by its short id and subject. None if no commit did.
    commit: str | None
    #: Where its content is now.
    now: str | None


class History:
    """Questions for git, each asked once. Past the time limit they have no answer."""

    def __init__(self, worktree: Worktree, seconds: float | None = None) -> None:
        self._worktree = worktree
        self._deadline = seconds and time.monotonic() + seconds
        self._answers: dict[tuple[str, ...], list[str] | None] = {}

    @property
    def is_out_of_time(self) -> bool:
        return bool(self._deadline and time.monotonic() >= self._deadline)

    def ask(self, *args: str) -> list[str] | None:
        if args not in self._answers and not self.is_out_of_time:
            left = self._deadline and max(self._deadline - time.monotonic(), 0.01)
            options = ("-C", self._worktree.repository.root, "-c", "core.quotePath=false")
            outcome = self._worktree.repository.start(*options, *args).wait(left)
            self._answers[args] = outcome.out.split("\n")[:-1] if outcome.status in (0, 1) else None
        return self._answers.get(args)

    def lines(self, *args: str) -> list[str]:
        return self.ask("--literal-pathspecs", *args) or []

    def fate(self, path: str, since: str | None = None) -> Fate:
        removals: list[str] = []
        while path and not self._worktree.committed(path):
            # Without the full history, git passes over the side of a merge that took it away.
            options = ("-1", "--format=%h %s", "--full-history", "--no-renames", "--diff-filter=D")
            later = f"{since}..HEAD" if since else "HEAD"
            found = self.lines("log", *options, "--no-follow", "-s", later, "--", path)
            if not found or removals[_MOST_RENAMES:]:
                path = ""
                break
            removals.append(found[0])
            since = found[0].split()[0]
            changes = self.lines("show", "--format=", "--name-status", "-M", since)
            path = _split_up(path, changes) or _renamed(path, changes)
        if path and self._worktree.size_on_disk(path) is None:
            path = _renamed(path, self.lines("diff", "--name-status", "-M", "HEAD"))
        return Fate(removals[0] if removals else None, path or None)


def _split_up(path: str, changes: list[str]) -> str:
    """The new folder that took a file's name, as `runtime/` for `runtime.py`. Else empty."""
    folder = os.path.splitext(path)[0]
    added = (line.split("\t")[-1] for line in changes if line.startswith(("A", "R")))
    parts = [each for each in added if each.startswith(f"{folder}/")]
    return folder if folder != path and parts[1:] else ""


def _renamed(path: str, changes: list[str]) -> str:
    """Where git's list of changes puts a file, or most of a folder's files. Else empty."""
    places: Counter[str] = Counter()
    for change in (line.split("\t") for line in changes if line.startswith(("R", "D"))):
        if f"{change[1]}/".startswith(f"{path}/"):
            below = change[1].removeprefix(path)
            is_moved = change[2:] and change[2].endswith(below)
            places[change[2].removesuffix(below) if is_moved else ""] += 1
    return next(
        (place for place, count in places.items() if 2 * count >= places.total() and place), ""
    )
