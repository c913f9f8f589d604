"""A folder's digest: a sum over its files, so that only those that differ from before are read."""

import os
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.evidence.lines import digest, normal
from devtwin.git.worktree import Worktree
from devtwin.model.source import Source

if TYPE_CHECKING:
    from devtwin.git.objects import Entry


class Folders:
    def __init__(self, worktree: Worktree) -> None:
        self._worktree = worktree
        self._growths: dict[tuple[str | None, str | None], int] = {}
        self._edits: dict[str, int] = {}

    def digest(self, path: str, earlier: Source | None = None) -> str | None:
        """None if there is no such folder, or this clone lacks some of it."""
        from devtwin.git.objects import MissingObjectError

        entry = self._worktree.committed(path)
        tree = entry.id if entry and entry.is_tree else None
        if tree is None and (path in self._worktree.dirty or not self._worktree.sees(path)):
            return None
        starts: list[tuple[str | None, int]] = [(None, 0)]
        if earlier and earlier.blob and earlier.fingerprint:
            starts.insert(0, (earlier.blob, int(earlier.fingerprint.digest, 16)))
        for old, total in starts:
            with suppress(MissingObjectError):
                total = (total + self._growth(old, tree) + self._uncommitted(path)) % 2**128
                return f"{total:032x}" if total else None
        return None

    def new_like(self, path: str) -> list[str]:
        """Folders that no commit has yet, with as many files as have just left that one."""
        gone = len(self._worktree.dirty_below(path))
        alike = (folder for folder, files in self._dirty_counts.items() if files == gone)
        return [folder for folder in alike if self._worktree.committed(folder) is None]

    @cached_property
    def _dirty_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for path in self._worktree.dirty:
            while path := path.rpartition("/")[0]:
                counts[path] += 1
        return counts

    def _growth(self, old: str | None, new: str | None) -> int:
        if (old, new) not in self._growths:
            self._growths[old, new] = sum(
                self._committed_share(name, after) - self._committed_share(name, before)
                for name, before, after in self._worktree.objects.compare(old, new)
            )
        return self._growths[old, new]

    def _uncommitted(self, folder: str) -> int:
        if folder not in self._edits:
            total = 0
            for path in self._worktree.dirty_below(folder):
                if name := path[len(folder) + 1 :]:
                    total += self._share_on_disk(name, path)
                    total -= self._committed_share(name, self._worktree.committed(path))
            self._edits[folder] = total
        return self._edits[folder]

    def _committed_share(self, name: str, entry: "Entry | None") -> int:
        if entry is None or entry.is_tree:
            return 0
        from devtwin.git.objects import OversizedError

        if entry.is_file:
            with suppress(OversizedError):
                return _share(name, self._worktree.objects.blob(entry.id))
        # A link, a submodule or a file too large to read counts by its id.
        return _share(name, entry.id.encode())

    def _share_on_disk(self, name: str, path: str) -> int:
        worktree = self._worktree
        if (data := worktree.read_disk(path)) is not None:
            return _share(name, data)
        if (target := worktree.link_target(path)) is not None:
            return _share(name, worktree.objects.blob_id(target).encode())
        # What cannot be read, such as an edited submodule, must not look the same twice.
        return _share(name, os.urandom(16)) if worktree.on_disk(path) else 0


def _share(name: str, data: bytes) -> int:
    return int(digest(os.fsencode(name) + b"\0" + normal(data)), 16)
