"""The project's files as they stand: HEAD's, or the disk's where git says that they differ."""

import os
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.git.repository import Repository, Status

if TYPE_CHECKING:
    from devtwin.git.objects import Entry, Objects

FILE_BYTES = 64 * 1024 * 1024


class Worktree:
    def __init__(
        self, repository: Repository, objects: Callable[[], "Objects"], status: Status | None = None
    ) -> None:
        self.repository = repository
        self._objects = objects
        self.head, self.branch, self.dirty = status or repository.status()

    def at(self, commit: str | None) -> "Worktree":
        """The files of a clean checkout of that commit."""
        return Worktree(self.repository, self._objects, Status(commit, self.branch, frozenset()))

    @cached_property
    def objects(self) -> "Objects":
        return self._objects()

    def committed(self, path: str) -> "Entry | None":
        from devtwin.git.objects import MissingObjectError

        try:
            return self.objects.find(self.head, path) if self.head else None
        except MissingObjectError:
            return None

    def committed_below(self, folder: str) -> dict[str, "Entry"]:
        """HEAD's files and folders below a folder, by their path from the root."""
        entry = self.committed(folder)
        if entry is None or not entry.is_tree:
            return {}
        return dict(self.objects.walk(entry.id, folder + "/" if folder else ""))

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

    def on_disk(self, path: str) -> str | None:
        """Where the path is, if it exists and no link leads it elsewhere."""
        full = os.path.join(self.repository.root, path)
        return full if os.path.exists(full) and os.path.realpath(full) == full else None

    def read_disk(self, path: str) -> bytes | None:
        full = self.on_disk(path)
        try:
            if full and os.path.isfile(full) and os.path.getsize(full) <= FILE_BYTES:
                with open(full, "rb") as file:
                    return file.read()
        except OSError:
            pass
        return None

    def files_containing(self, text: str, endings: list[str]) -> list[str]:
        """Files that hold the text, among those whose name ends as one of the patterns does."""
        options = ("--untracked", "--full-name", "--no-color", "-lzF", "-e", text)
        found = self.repository.run("grep", *options, "--", *(f":(top)*{e}" for e in endings))
        return found.out.split("\0")[:-1]

    def git_at_root(self, *args: str | None) -> list[str]:
        """The lines that git prints, with every path taken literally and from the root."""
        options = ("-C", self.repository.root, "--literal-pathspecs", "-c", "core.quotePath=false")
        return self.repository.run(*options, *filter(None, args)).out.splitlines()
