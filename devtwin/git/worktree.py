"""The project's files as they stand: HEAD's, or the disk's where git says that they differ."""

import os
import re
import stat
import sys
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin import posix
from devtwin.git.process import GitProcess
from devtwin.git.repository import Repository, Status

if TYPE_CHECKING:
    from devtwin.git.objects import Entry, Objects

FILE_BYTES = 64 * 1024 * 1024
_MOST_READ_HERE = 200
_LEAST_ENTRY_BYTES = 64
_SUBMODULE_MODE = 0o160000


class Worktree:
    def __init__(
        self, repository: Repository, objects: Callable[[], "Objects"], status: Status | None = None
    ) -> None:
        self.repository = repository
        self._objects = objects
        self.head, self.branch, self.dirty = status or repository.status()
        self._real_folders: dict[str, bool] = {}
        self._entries: dict[str, Entry | None] = {}
        self._changed: dict[str, set[str] | None] = {}

    def at(self, commit: str | None) -> "Worktree":
        """The files of a clean checkout of that commit."""
        return Worktree(self.repository, self._objects, Status(commit, self.branch, frozenset()))

    @cached_property
    def objects(self) -> "Objects":
        return self._objects()

    def committed(self, path: str) -> "Entry | None":
        if path not in self._entries:
            from devtwin.git.objects import MissingObjectError

            try:
                self._entries[path] = self.objects.find(self.head, path) if self.head else None
            except MissingObjectError:
                self._entries[path] = None
        return self._entries[path]

    def changed_since(self, commit: str | None) -> set[str] | None:
        """The files in which HEAD differs from that commit. None if git cannot tell."""
        if not (commit and self.head):
            return None
        if commit not in self._changed:
            asked = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, self.head)
            status, listed, _ = self.repository.run("-C", self.repository.root, *asked)
            self._changed[commit] = None if status else set(listed.split("\0")[:-1])
        return self._changed[commit]

    def dirty_below(self, folder: str) -> list[str]:
        """The paths with uncommitted changes at or below a path."""
        paths = self._dirty_in_order
        if not folder:
            return paths
        below = paths[bisect_left(paths, folder + "/") : bisect_left(paths, folder + "0")]
        return [folder, *below] if folder in self.dirty else below

    @cached_property
    def _dirty_in_order(self) -> list[str]:
        return sorted(self.dirty)

    def sees(self, path: str) -> bool:
        """Whether git has a file or folder there. It has none that is ignored or in a submodule."""
        if changed := self.dirty_below(path):
            if any(os.path.isfile(self.on_disk(each) or "") for each in changed):
                return True
            if path in self.dirty:
                return False
        entry = self.committed(path)
        return entry is not None and (entry.is_file or entry.is_tree)

    def read(self, path: str) -> bytes | None:
        """A file's content; None if git does not see such a file, or it cannot be read."""
        if path in self.dirty:
            return self.read_disk(path)
        entry = self.committed(path)
        return self.blob(entry.id) if entry and entry.is_file else None

    def blob(self, blob_id: str) -> bytes | None:
        from devtwin.git.objects import MissingObjectError

        try:
            return self.objects.blob(blob_id)
        except MissingObjectError:
            return None

    def in_submodule(self, path: str) -> bool:
        while path:
            if entry := self.committed(path):
                return entry.mode == _SUBMODULE_MODE
            path = path.rpartition("/")[0]
        return False

    def _unlinked(self, path: str) -> str | None:
        """Where the path would be, unless a link among its folders leads it elsewhere."""
        full = os.path.join(self.repository.root, path)
        if (folder := os.path.dirname(full)) not in self._real_folders:
            self._real_folders[folder] = (
                os.path.isdir(folder) and os.path.realpath(folder) == folder
            )
        return full if self._real_folders[folder] and not full.endswith("/..") else None

    def on_disk(self, path: str) -> str | None:
        """Where the path is, if it exists and no link leads it elsewhere."""
        full = self._unlinked(path)
        return full if full and os.path.exists(full) and not os.path.islink(full) else None

    def link_target(self, path: str) -> bytes | None:
        full = self._unlinked(path)
        return os.fsencode(os.readlink(full)) if full and os.path.islink(full) else None

    def size_on_disk(self, path: str) -> int | None:
        with suppress(OSError):
            return os.lstat(f"{self.repository.root}/{path}").st_size
        return None

    def read_disk(self, path: str) -> bytes | None:
        with suppress(OSError, ValueError):
            if full := self._unlinked(path):
                status = os.lstat(full)
                if stat.S_ISREG(status.st_mode) and status.st_size <= FILE_BYTES:
                    with open(posix.open_unless_link(full), "rb", buffering=0) as file:
                        return file.read()
        return None

    def files_containing(self, text: str, names: Sequence[str]) -> list[str]:
        """Files that hold the text, among at least those named like `*.py` or `setup.*`."""
        options = ("--full-name", "--no-color", "--no-recurse-submodules", "-lzF", "-e", text)
        # With --untracked, git reads every tracked file again, yet skips those that are ignored.
        changed = [path for path in self.dirty if any(_part(name) in path for name in names)]
        is_few = len(changed) <= _MOST_READ_HERE
        modes = [()] if is_few else [(), ("--untracked",)]
        searches = [self.repository.start("grep", *m, *options, *_like(names)) for m in modes]
        found = {p for p in changed if is_few and os.fsencode(text) in (self.read_disk(p) or b"")}
        return sorted(found.union(*(each.wait().out.split("\0")[:-1] for each in searches)))

    def staged(self, names: Sequence[str]) -> GitProcess:
        """Lists the index's entries for such files, each as `MODE ID STAGE<tab>PATH<nul>`."""
        return self.repository.start("ls-files", "--full-name", "-sz", *_like(names))

    @cached_property
    def most_staged(self) -> int:
        """No more files than this are staged. It goes by the index's size, and starts no git."""
        with suppress(OSError), os.scandir(self.repository.location.git_dir) as files:
            parts = (each for each in files if each.name.startswith(("index", "sharedindex.")))
            return sum(each.stat().st_size for each in parts) // _LEAST_ENTRY_BYTES
        return sys.maxsize

    def is_ignored(self, path: str) -> bool:
        """Whether an ignore rule matches the path, even if nothing is there."""
        query = ("-C", self.repository.root, "check-ignore", "-q", "--", f"./{path}")
        return self.repository.run(*query).status == 0

    def git_at_root(self, *args: str | None, timeout: float | None = None) -> list[str]:
        """The lines that git prints, with every path taken literally and from the root."""
        options = ("-C", self.repository.root, "--literal-pathspecs", "-c", "core.quotePath=false")
        printed = self.repository.start(*options, *filter(None, args)).wait(timeout).out
        return printed.split("\n")[:-1]


def _part(name: str) -> str:
    return name.strip("*").rstrip(".")


def _like(names: Sequence[str]) -> list[str]:
    escaped = (re.sub(r"[][\\?]", r"\\\g<0>", _part(name)) for name in names)
    return ["--", *(f":(top)*{each}*" for each in escaped)]
