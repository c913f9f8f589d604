"""A tie says where a text applies. It is no evidence: only the fate of its place matters."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from devtwin.git.worktree import Worktree
from devtwin.model.record import tied_path
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

if TYPE_CHECKING:
    from devtwin.git.history import Fate, History

_SECONDS = 3
_MOST_COMMITS, _MOST_PARSED = 8, 40
# What stands before a name that is imported, also on a line of its own in a list of them.
_IMPORT = rb"(?:import|from|use|pub use|using|export \{)\W.*|\s+(?:\w+, *)*"


class _Move(NamedTuple):
    now: str | None
    #: Where it was not found: the branch if a commit deleted it there, or else the commit
    #: and the uncommitted changes.
    sought_on: str | None


class Moves:
    """Follows ties through renames and moves. Git is asked only about what has left its place."""

    def __init__(
        self, root: str, worktree: Callable[[], Worktree | None], cache: Callable[[], Checkpoint]
    ) -> None:
        self._root, self._open_worktree, self._open_cache = root, worktree, cache

    @cached_property
    def _cache(self) -> Checkpoint:
        return self._open_cache()

    @cached_property
    def _history(self) -> "History":
        from devtwin.git.history import History

        return History(self._worktree, _SECONDS)

    @cached_property
    def _worktree(self) -> Worktree:
        worktree = self._open_worktree()
        assert worktree
        return worktree

    @cached_property
    def _read(self) -> Callable[[str], bytes | None]:
        return cache(self._worktree.read_disk)

    @cached_property
    def _version(self) -> str:
        from devtwin.posix import file_stamp

        stamps = [file_stamp(f"{self._root}/{path}") for path in sorted(self._worktree.dirty)]
        return f"{self._worktree.head} {crc32(ascii(stamps).encode())}"

    def followed(self, ties: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.now(tie) + tie.removeprefix(tied_path(tie)) for tie in ties)

    def now(self, tie: str) -> str:
        """The file or folder where a tie is today."""
        then, symbol = tied_path(tie), tie.partition("#")[2]
        if not self._root:
            return then
        path = then
        if not self._exists(then):
            path = self._sought(then, self._exists, lambda: self._history.fate(then)) or then
        if symbol and self._may_have_left(symbol, path):
            holds = partial(self._holds, symbol)
            path = self._sought(tie, holds, lambda: self._symbol_fate(then, symbol)) or path
        return path

    def _sought(
        self, place: str, is_at: Callable[[str], bool], fate: "Callable[[], Fate]"
    ) -> str | None:
        table, key = Table(self._cache, "moves", 1, _Move), f"{self._root}/{place}"
        if (known := table.get(key)) and known.now and is_at(known.now):
            return known.now
        branch = self._worktree.branch or self._worktree.head
        if (known and known.sought_on in (branch, self._version)) or self._history.is_out_of_time:
            return None
        commit, now = fate()
        is_deleted = commit and not self._history.is_out_of_time
        table.set(key, _Move(now, "" if now else branch if is_deleted else self._version))
        self._cache.save()
        return now

    def _holds(self, symbol: str, path: str) -> bool:
        return _first_mention(symbol, self._read(path)) is not None

    def _may_have_left(self, symbol: str, path: str) -> bool:
        """Whether the file does not have the name, or seems to import it."""
        before = _first_mention(symbol, self._read(path))
        return before is None or bool(re.fullmatch(_IMPORT, before[:200]))

    def _symbol_fate(self, path: str, symbol: str) -> "Fate":
        """It is in the one file that has gained its declaration since that path had it."""
        from devtwin.evidence.syntax.symbols import declared
        from devtwin.git.history import Fate

        worktree, history, name = self._worktree, self._history, symbol.rpartition(".")[2]

        def declares(files: Worktree, file: str) -> bool:
            data = files.read(file) or b""
            return name.encode() in data and symbol in (declared(file, data) or ())

        changes = history.lines(
            "log",
            f"-{_MOST_COMMITS}",
            "--format=%H %P",
            "-s",
            "--no-follow",
            f"-G{re.escape(name)}",
            "--",
            path,
        )
        versions = [
            (None, worktree.head),
            *(line.split()[:2] for line in changes if line.split()[1:]),
        ]
        for commit, before in () if declares(worktree, path) else versions:
            if declares(then := worktree.at(before), path):
                files = history.lines("grep", "-lwF", "--no-color", "-e", name) if commit else ()
                holders = [each for each in {*files, *worktree.dirty} if self._holds(symbol, each)]
                homes = [
                    f
                    for f in sorted(holders)[:_MOST_PARSED]
                    if declares(worktree, f) and not declares(then, f)
                ]
                return Fate(commit, homes[0] if len(homes) == 1 else None)
        return Fate(None, None)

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
    return bool(symbol) and _first_mention(symbol, worktree.read_disk(path)) is None


def _first_mention(symbol: str, code: bytes | None) -> bytes | None:
    """What stands before the symbol's own name, on the first line that has that word."""
    code, name, start = code or b"", symbol.rpartition(".")[2].encode(), -1
    # Compiling a pattern for each of hundreds of ties would take longer than all the rest.
    while (start := code.find(name, start + 1)) >= 0:
        neighbours = (
            code[max(start - 1, 0) : start] + code[start + len(name) : start + len(name) + 1]
        )
        if not re.search(rb"\w", neighbours):
            return code[code.rfind(b"\n", 0, start) + 1 : start]
    return None
