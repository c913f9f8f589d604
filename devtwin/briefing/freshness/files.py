"""The files that a source could be in, each read once."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.briefing.freshness.lines import Text, digest, normal
from devtwin.git.worktree import Worktree
from devtwin.model.record import Source

if TYPE_CHECKING:
    from devtwin.git.objects import Entry


def is_kin(path: str, other: str) -> bool:
    """Whether content could have moved between the two: they share an ending or a name."""
    (stem, ending), (other_stem, other_ending) = (
        os.path.splitext(each.rpartition("/")[2]) for each in (path, other)
    )
    return path != other and (ending == other_ending or stem == other_stem)


class Files:
    def __init__(self, worktree: Worktree, texts: dict[str, Text | None] | None = None) -> None:
        self.worktree = worktree
        self._texts = {} if texts is None else texts
        self._changed: dict[str, dict[str, Entry] | None] = {}
        self._kin: dict[tuple[str | None, str], list[str]] = {}

    def at(self, commit: str | None) -> "Files":
        return Files(self.worktree.at(commit), self._texts)

    def text(self, path: str) -> Text | None:
        if path in self.worktree.dirty:
            if (key := "/" + path) not in self._texts:
                self._texts[key] = _text(self.worktree.read(path))
            return self._texts[key]
        entry = self.worktree.committed(path)
        return self.blob(entry.id) if entry and entry.is_file else None

    def blob(self, blob_id: str) -> Text | None:
        if blob_id not in self._texts:
            self._texts[blob_id] = _text(self.worktree.blob(blob_id))
        return self._texts[blob_id]

    def clean_id(self, path: str) -> str | None:
        """The id of the blob or tree at HEAD, unless there are uncommitted changes to it."""
        entry = self.worktree.committed(path)
        if entry is None or path in self.worktree.dirty:
            return None
        return None if entry.is_tree and self.worktree.dirty_below(path) else entry.id

    @cached_property
    def _everything(self) -> list[str]:
        return [path for path, e in self.worktree.committed_below("").items() if e.is_file]

    def changed_since(self, commit: str | None) -> "dict[str, Entry] | None":
        """What HEAD has that differs from that commit; None if this clone lacks the commit."""
        head = self.worktree.head
        if commit is None or head is None:
            return None
        if commit not in self._changed:
            from devtwin.git.objects import MissingObjectError

            objects = self.worktree.objects
            try:
                pairs = objects.compare(objects.tree_of(commit), objects.tree_of(head))
                self._changed[commit] = {path: new for path, _, new in pairs if new}
            except MissingObjectError:
                self._changed[commit] = None
        return self._changed[commit]

    def kin(self, path: str, since: str | None = None) -> list[str]:
        """Files that the path's content could be in, leaving out those unchanged since a commit."""
        if (since, path) not in self._kin:
            changed = self.changed_since(since)
            paths: Iterable[str] = self._everything if changed is None else changed
            others = self.worktree.dirty.union(paths)
            self._kin[since, path] = sorted(other for other in others if is_kin(path, other))
        return self._kin[since, path]

    def folder_digest(self, path: str, earlier: Source | None = None) -> str | None:
        """A sum over the folder's files, so that only those that differ from before are read."""
        from devtwin.git.objects import MissingObjectError

        entry = self.worktree.committed(path)
        tree = entry.id if entry and entry.is_tree else None
        dirty = self.worktree.dirty_below(path)
        if tree is None and not any(map(self.text, dirty)):
            return None
        try:
            if not (earlier and earlier.blob and earlier.fingerprint):
                raise MissingObjectError
            total = int(earlier.fingerprint.digest, 16) + self._growth(earlier.blob, tree)
        except MissingObjectError:
            try:
                total = self._growth(None, tree)
            except MissingObjectError:
                return None
        for each in dirty:
            name, data = each[len(path) + 1 :], self.worktree.read(each)
            committed = self.worktree.committed(each)
            total += 0 if data is None else _share(name, data)
            if committed and committed.is_file:
                total -= _share(name, self.worktree.blob(committed.id) or b"")
        return f"{total % 2**128:032x}"

    def _growth(self, old: str | None, new: str | None) -> int:
        objects = self.worktree.objects
        return sum(
            sign * _share(name, objects.blob(entry.id) if entry.is_file else entry.id.encode())
            for name, before, after in objects.compare(old, new)
            for sign, entry in ((-1, before), (1, after))
            if entry and not entry.is_tree
        )


def _text(data: bytes | None) -> Text | None:
    return None if data is None else Text(data)


def _share(name: str, data: bytes) -> int:
    return int(digest(os.fsencode(name) + b"\0" + normal(data)), 16)
