"""The files that a source could be in, each read once."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.evidence.lines import Text
from devtwin.git.worktree import Worktree
from devtwin.model.source import Source

if TYPE_CHECKING:
    from devtwin.evidence.folders import Folders
    from devtwin.git.objects import Entry

# A search for moved content gives up after reading this much, and the source is stale.
SEARCH_BYTES = 32 * 1024 * 1024


def families(path: str) -> tuple[str, str]:
    """A file's ending and its name without that. Content moves between files that share either."""
    name = path.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return (f"*.{ending}", f"{stem}.*") if stem else ("*", f"{name}.*")


def is_kin(path: str, other: str) -> bool:
    return path != other and not set(families(path)).isdisjoint(families(other))


def mark_of(source: Source) -> int | str:
    assert source.fingerprint
    anchor = source.fingerprint.anchor
    return source.fingerprint.digest if anchor is None else anchor


class Difference:
    """How HEAD differs from an earlier commit. With that commit unknown, all of HEAD is new."""

    def __init__(
        self, changes: "Iterable[tuple[str, Entry | None, Entry | None]]", known: bool
    ) -> None:
        self.known = known
        #: The id of a blob or tree to the paths that have it now, and to those that had it.
        self.appeared: dict[str, list[str]] = {}
        self.left: dict[str, list[str]] = {}
        self.files: list[str] = []
        for path, old, new in changes:
            if old:
                self.left.setdefault(old.id, []).append(path)
            if new:
                self.appeared.setdefault(new.id, []).append(path)
                self.files += [path] if new.is_file else []


class Files:
    def __init__(self, worktree: Worktree, texts: dict[str, Text | None] | None = None) -> None:
        self.worktree = worktree
        self._texts = {} if texts is None else texts
        self._differences: dict[str | None, Difference] = {}
        self._families: dict[str | None, dict[str, list[str]]] = {}
        self._searchable: dict[tuple[str | None, str], bool] = {}
        self._indexed: set[str] = set()
        self._index: dict[int | str, list[str]] = {}

    def at(self, commit: str | None) -> "Files":
        return Files(self.worktree.at(commit), self._texts)

    @cached_property
    def folders(self) -> "Folders":
        from devtwin.evidence.folders import Folders

        return Folders(self.worktree)

    def text(self, path: str) -> Text | None:
        if path in self.worktree.dirty:
            if (key := "/" + path) not in self._texts:
                self._texts[key] = _text(self.worktree.read_disk(path))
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

    def renamed_on_disk(self, path: str) -> str | None:
        """The one new file that is HEAD's file at that path. Sizes spare reading the others."""
        worktree = self.worktree
        entry = worktree.committed(path) if path in worktree.dirty else None
        if entry is None or (text := self.blob(entry.id)) is None:
            return None
        alike = (p for p in self._dirty_by_size.get(len(text.data), ()) if is_kin(path, p))
        new = (p for p in alike if worktree.committed(p) is None)
        same = [p for p in new if (other := self.text(p)) and other.data == text.data]
        return same[0] if len(same) == 1 else None

    @cached_property
    def _dirty_by_size(self) -> dict[int | None, list[str]]:
        found: dict[int | None, list[str]] = {}
        for path in self.worktree.dirty:
            found.setdefault(self.worktree.size_on_disk(path), []).append(path)
        return found

    def since(self, commit: str | None) -> Difference:
        if commit not in self._differences:
            self._differences[commit] = self._difference(commit)
        return self._differences[commit]

    def _difference(self, commit: str | None) -> Difference:
        if commit and commit == self.worktree.head:
            return Difference((), known=True)
        from devtwin.git.objects import MissingObjectError

        head, objects = self.worktree.head, self.worktree.objects
        try:
            changes = head and objects.compare(
                commit and objects.tree_of(commit), objects.tree_of(head)
            )
            return Difference(changes or (), known=bool(commit and head))
        except MissingObjectError:
            return self.since(None) if commit else Difference((), known=False)

    def kin(self, family: str, since: str | None) -> list[str]:
        """The files of a family, leaving out those that are unchanged since a commit."""
        since = since if self.since(since).known else None
        if since not in self._families:
            self._families[since] = _by_family(self.since(since).files)
        return self._families[since].get(family, []) + self.dirty_families.get(family, [])

    @cached_property
    def dirty_families(self) -> dict[str, list[str]]:
        return _by_family(self.worktree.dirty)

    def holding(self, source: Source, since: str | None) -> list[str] | None:
        """Other files that may hold the content. None if there is too much to search."""
        assert source.path
        if not all(self._searched(family, since) for family in families(source.path)):
            return None
        found = [p for p in self._index.get(mark_of(source), ()) if is_kin(source.path, p)]
        if not found:
            return []
        # What an earlier search read must not widen this one.
        changed = {path for family in families(source.path) for path in self.kin(family, since)}
        return sorted(changed.intersection(found))

    def _searched(self, family: str, since: str | None) -> bool:
        if (since, family) not in self._searchable:
            room = SEARCH_BYTES
            for path in self.kin(family, since):
                if (text := self.text(path)) is None:
                    continue
                if (room := room - len(text.data)) < 0:
                    break
                if path not in self._indexed:
                    self._indexed.add(path)
                    marks: set[int | str] = {text.digest, *text.checksums}
                    for mark in marks:
                        self._index.setdefault(mark, []).append(path)
            self._searchable[since, family] = room >= 0
        return self._searchable[since, family]


def _by_family(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        for family in families(path):
            found.setdefault(family, []).append(path)
    return found


def _text(data: bytes | None) -> Text | None:
    return None if data is None else Text(data)
