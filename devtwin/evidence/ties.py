"""A tie says where a text applies. It is no evidence: only the fate of its place matters."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from devtwin.git.worktree import Worktree
from devtwin.model.record import tied_path
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

if TYPE_CHECKING:
    from devtwin.git.history import History

_SECONDS = 3


class _Move(NamedTuple):
    now: str | None
    #: Where it was not found: the branch if a commit deleted it there, or else the commit.
    sought_on: str | None


class Moves:
    """Follows ties through renames. Git is asked only about a path that is not on the disk."""

    def __init__(
        self, root: str, worktree: Callable[[], Worktree | None], cache: Callable[[], Checkpoint]
    ) -> None:
        self._root, self._worktree, self._open_cache = root, worktree, cache

    @cached_property
    def _cache(self) -> Checkpoint:
        return self._open_cache()

    @cached_property
    def _history(self) -> "History":
        from devtwin.git.history import History

        worktree = self._worktree()
        assert worktree
        return History(worktree, _SECONDS)

    def followed(self, ties: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.now(path := tied_path(tie)) + tie[len(path) :] for tie in ties)

    def now(self, path: str) -> str:
        """The path itself, unless it was renamed."""
        if not self._root or self._exists(path):
            return path
        table, key = Table(self._cache, "moves", 1, _Move), f"{self._root}/{path}"
        if (known := table.get(key)) and known.now and self._exists(known.now):
            return known.now
        worktree = self._worktree()
        assert worktree
        here = worktree.branch or worktree.head
        if (known and known.sought_on in (here, worktree.head)) or self._history.is_out_of_time:
            return path
        commit, now = self._history.fate(path)
        is_deleted = commit and not self._history.is_out_of_time
        table.set(key, _Move(now, "" if now else here if is_deleted else worktree.head))
        self._cache.save()
        return now or path

    def _exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._root}/{path}")


NO_MOVES = Moves("", lambda: None, Checkpoint)


def lost_ties(worktree: Worktree | None, ties: Iterable[str]) -> tuple[str, ...]:
    return tuple(tie for tie in ties if worktree and is_lost(worktree, tie))


def is_lost(worktree: Worktree, tie: str) -> bool:
    """By the disk and with no parser, since a brief asks."""
    path, symbol = tied_path(tie), tie.partition("#")[2]
    if worktree.size_on_disk(path) is None:
        return not ("core.sparsecheckout" in worktree.repository.config and worktree.sees(path))
    name = re.escape(symbol.rpartition(".")[2]).encode()
    return bool(name) and not re.search(
        rb"%b\b(?<!\w%b)" % (name, name), worktree.read_disk(path) or b""
    )
