"""The project's files as they stand: HEAD's, or the disk's where git says that they differ."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.git.repository import Repository, Status
from devtwin.model.project import is_within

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
        return sorted(path for path in self.dirty if is_within(path, folder))

    def read(self, path: str) -> bytes | None:
        """A file's content; None if git does not see such a file, or it cannot be read."""
        if path in self.dirty:
            return self._read_disk(path)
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

    def _read_disk(self, path: str) -> bytes | None:
        full = self.on_disk(path)
        try:
            if full and os.path.isfile(full) and os.path.getsize(full) <= FILE_BYTES:
                with open(full, "rb") as file:
                    return file.read()
        except OSError:
            pass
        return None

    def files_containing(self, text: str, ending: str) -> list[str]:
        """Files whose name has that ending and which hold the text, by `git grep`."""
        options = ("--untracked", "--full-name", "-lzF", "-e", text)
        found = self.repository.run("grep", *options, "--", f":(top)*{ending}")
        return found.out.split("\0")[:-1]
