"""The files that a source could be in, each read once."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate
from posixpath import basename
from typing import TYPE_CHECKING

from devtwin.evidence.lines import Text, places_of
from devtwin.evidence.renames import Renames
from devtwin.git.process import GitProcess
from devtwin.git.worktree import Worktree
from devtwin.model.source import Fingerprint, Source

if TYPE_CHECKING:
    from devtwin.evidence.folders import Folders
    from devtwin.git.objects import Entry

# A search for moved content gives up after reading this much, and the source is stale.
SEARCH_BYTES = 32 * 1024 * 1024
# Among more files of a kind than this, only history tells a move from a copy that stood before.
_MOST_KIN = 10_000
_MOST_GREPS = 8
_INCLUDING = (".c", ".cc", ".cpp", ".cxx")


def families(path: str) -> tuple[str, str]:
    """A file's ending and its name without that. Content moves between files that share either."""
    name = path.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return (f"*.{ending}", f"{stem}.*") if stem else ("*", f"{name}.*")


def is_kin(path: str, other: str) -> bool:
    return path != other and not set(families(path)).isdisjoint(families(other))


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
        self.deleted: list[str] = []
        for path, old, new in changes:
            if old:
                self.left.setdefault(old.id, []).append(path)
                self.deleted += [path] if old.is_file and not new else []
            if new:
                self.appeared.setdefault(new.id, []).append(path)
                self.files += [path] if new.is_file else []


class Files:
    def __init__(self, worktree: Worktree, texts: dict[str, Text | None] | None = None) -> None:
        self.worktree = worktree
        self._texts = {} if texts is None else texts
        self._searches = 0
        self.staged = cache(worktree.staged)
        self._of_kind = cache(self._by_stem)
        self._renames = cache(self._renames_of)
        self._touched = cache(self._touched_by_name)
        self._differences: dict[str | None, Difference] = {}
        self._families: dict[str | None, dict[str, list[str]]] = {}
        self._searchable: dict[tuple[str | None, str], _Family | None] = {}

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

    def in_another_folder(self, path: str, since: str | None) -> str | None:
        """Where a file has gone under its own name since a commit, whatever it now holds."""
        if not self.since(since).known:
            return None
        return self._renames(since, basename(path)).new_path(path)

    def _renames_of(self, since: str | None, name: str) -> Renames:
        worktree, before = self.worktree, self.worktree.at(since)
        touched = self._touched(since).get(name, ())
        were, are = set(filter(before.committed, touched)), set(filter(worktree.sees, touched))
        return Renames(were - are, are - were)

    def _touched_by_name(self, since: str | None) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self.since(since).files, *self.since(since).deleted, *self.worktree.dirty):
            found.setdefault(basename(path), []).append(path)
        return found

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

    def _kin(self, family: str, since: str | None) -> list[str]:
        """The files of a family, leaving out those that are unchanged since a commit."""
        since = since if self.since(since).known else None
        if since not in self._families:
            self._families[since] = _by_family(self.since(since).files)
        return self._families[since].get(family, []) + self.dirty_families.get(family, [])

    @cached_property
    def dirty_families(self) -> dict[str, list[str]]:
        return _by_family(self.worktree.dirty)

    def holding(self, source: Source, since: str | None) -> list[str] | None:
        """Other files that may hold the cited text. None if there is too much to search."""
        assert source.path and source.fingerprint
        found: set[str] = set()
        for family in families(source.path):
            if (searched := self._searched(family, since)) is None:
                return None
            found.update(searched.holding(source.fingerprint))
        return sorted(found - {source.path})

    def mentioning(self, words: list[str], path: str, since: str | None) -> list[str]:
        """Kin of a file that have changed since a commit, and hold each of the words."""
        patterns = sorted((word.encode(errors="replace") for word in words), key=len, reverse=True)
        groups = (self._searched(family, since) for family in families(path))
        texts = {other: text for each in groups if each for other, text in each.texts.items()}
        texts.pop(path, None)
        return sorted(p for p, text in texts.items() if all(w in text.data for w in patterns))

    def list_kin(self, path: str) -> GitProcess | None:
        """Have git list a file's kin, unless they cannot be too many to search."""
        return self.staged(families(path)) if self.worktree.most_staged > _MOST_KIN else None

    def sharing_text(self, source: Source, line: str) -> list[str]:
        """Files that may hold the cited text, of which that is a line."""
        kinds = families(source.path or "")
        listing = self.list_kin(source.path or "")
        if listing and (staged := listing.wait().out).count("\0") > _MOST_KIN:
            return re.findall(rf"{source.blob} \d\t([^\0]*)", staged)
        found = self.holding(source, None) if self._prefers_index() else None
        return self.worktree.files_containing(line, kinds) if found is None else found

    def containing(self, word: str, path: str) -> list[str]:
        """Files like that one that hold a word, in the worktree as it stands."""
        if self._prefers_index() and self._searched(families(path)[0], None):
            return self.changed_containing(word, path, None)
        return self.worktree.files_containing(word, [families(path)[0], "*.h"])

    def changed_containing(self, word: str, path: str, since: str | None) -> list[str]:
        # A header is no kin of the file that includes it.
        likes = (path, "*.h") if path.endswith(_INCLUDING) else (path,)
        return [found for like in likes for found in self.mentioning([word], like, since)]

    def named(self, name: str) -> list[str]:
        """The files of that name, in any folder."""
        kind, stem = families(name)
        found = dict.fromkeys(self._of_kind(kind).get(stem, ()))
        return [path for path in found if self.text(path)]

    def _by_stem(self, kind: str) -> dict[str, list[str]]:
        staged = re.findall(r"\t([^\0]*)", self.staged((kind,)).wait().out)
        return _by_family([*staged, *self.dirty_families.get(kind, ())])

    def _prefers_index(self) -> bool:
        """One `git grep` beats reading every file, until there have been a few."""
        self._searches += 1
        return self._searches > _MOST_GREPS

    def _searched(self, family: str, since: str | None) -> "_Family | None":
        if (since, family) not in self._searchable:
            kin, texts = self._kin(family, since), {}
            room = SEARCH_BYTES if len(kin) <= _MOST_KIN else -1
            for path in kin:
                if (text := self.text(path)) is not None:
                    if (room := room - len(text.data)) < 0:
                        break
                    texts[path] = text
            self._searchable[since, family] = _Family(texts) if room >= 0 else None
        return self._searchable[since, family]

    def names_in(self, folder: str) -> list[str]:
        """The names of the files and folders in a folder."""
        from devtwin.git.objects import MissingObjectError

        names: set[str] = set()
        with suppress(MissingObjectError):
            if (entry := self.worktree.committed(folder)) and entry.is_tree:
                names.update(self.worktree.objects.tree(entry.id))
        start = len(folder) + 1 if folder else 0
        names.update(path[start:].partition("/")[0] for path in self.worktree.dirty_below(folder))
        return sorted(names - {""})

    def blob_id(self, path: str) -> str | None:
        """The id that a file has, or would have once committed."""
        if path not in self.worktree.dirty:
            return self.clean_id(path)
        # Git knows what its filters and line-end rules make of the file.
        return next(iter(self.worktree.git_at_root("hash-object", "--", path)), None)


class _Family:
    """Files that are searched together, with the checksums of all their lines in one array."""

    def __init__(self, texts: dict[str, Text]) -> None:
        self.texts = texts

    @cached_property
    def _checksums(self) -> tuple[bytes, list[int], list[str]]:
        texts = self.texts.values()
        ends = list(accumulate(text.line_count for text in texts))
        return b"".join(text.packed_checksums for text in texts), ends, list(self.texts)

    @cached_property
    def _by_digest(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self.texts.items():
            found.setdefault(text.digest, []).append(path)
        return found

    def holding(self, fingerprint: Fingerprint) -> Iterable[str]:
        if fingerprint.anchor is None:
            return self._by_digest.get(fingerprint.digest, ())
        checksums, ends, paths = self._checksums
        return (
            paths[bisect_right(ends, place)] for place in places_of(fingerprint.anchor, checksums)
        )


def _by_family(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        for family in families(path):
            found.setdefault(family, []).append(path)
    return found


def _text(data: bytes | None) -> Text | None:
    return None if data is None else Text(data)
