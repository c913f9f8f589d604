"""Reads and writes git objects, through dulwich.

A write mostly touches only loose objects: those of the last write, and its own. dulwich's code for
packs takes as long to load as the write itself, so that waits until an object is not loose.
"""

import os
import stat
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from dulwich.errors import ApplyDeltaError, ChecksumMismatch, FileFormatException
from dulwich.file import GitFile, adjust_shared_perm
from dulwich.object_format import get_object_format
from dulwich.objects import (
    Blob,
    Commit,
    ObjectID,
    ShaFile,
    Tree,
    parse_tree,
    valid_hexsha,
)

from devtwin.git.authors import name_and_email
from devtwin.git.repository import Repository

if TYPE_CHECKING:
    from devtwin.git.packs import Packs

FILE_MODE = 0o100644
_LOOSE_HEADER_BYTES = 32
# Git itself unpacks a fetch of fewer objects than this, and keeps a larger one as a pack.
_PACK_FROM = 100
_MOST_BYTES = 64 * 1024 * 1024
_MOST_TREE_BYTES = 8 * 1024 * 1024
_UNREADABLE = (KeyError, FileFormatException, ChecksumMismatch, ApplyDeltaError, zlib.error)


class MissingObjectError(Exception):
    """The object is absent, as in a shallow or partial clone, or is corrupt."""


class OversizedError(MissingObjectError):
    """The object is there, but is too large or too malformed ever to be read."""


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_tree(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)


class Objects:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.format = get_object_format(repository.location.object_format)
        self._gc_mark = os.path.join(repository.location.common_dir, "gc.pid")
        self._folder = os.path.join(repository.location.common_dir, "objects")
        self._permissions = _shared_permissions(repository.setting("core.sharedrepository"))
        self.tree = lru_cache(maxsize=4096)(self._tree)
        self.tree_of = lru_cache(maxsize=256)(self._tree_of)

    @cached_property
    def _packs(self) -> "Packs":
        from devtwin.git.packs import Packs

        return Packs(self._folder, self.format, self._permissions)

    def _path(self, object_id: str) -> str:
        """Where the object is if it is loose."""
        if not valid_hexsha(object_id):
            raise ValueError(f"{object_id!r} is not an object's id")
        return f"{self._folder}/{object_id[:2]}/{object_id[2:]}"

    def _read(self, object_id: str, most_bytes: int) -> tuple[int, bytes]:
        most_loose = most_bytes + _LOOSE_HEADER_BYTES
        try:
            # A first brief reads thousands of packed objects, and a failed open is slow.
            if os.access(path := self._path(object_id), os.F_OK):
                with suppress(FileNotFoundError):
                    found = ShaFile.from_path(path, object_format=self.format, max_size=most_loose)
                    return found.type_num, found.as_raw_string()
            return self._packs.read(object_id, most_bytes, most_loose)
        except zlib.error as error:
            if "exceeds maximum size" in str(error):
                raise OversizedError(object_id) from None
            raise

    def _raw(
        self, object_id: str, kind: type[ShaFile], most_bytes: int = _MOST_TREE_BYTES
    ) -> bytes:
        try:
            number, data = self._read(object_id, most_bytes)
        except (*_UNREADABLE, ValueError, TypeError, AssertionError):
            raise MissingObjectError(object_id) from None
        if number != kind.type_num:
            raise MissingObjectError(object_id)
        return data

    def blob(self, object_id: str, most_bytes: int = _MOST_BYTES) -> bytes:
        return self._raw(object_id, Blob, most_bytes)

    def _tree(self, object_id: str) -> Mapping[str, Entry]:
        data = self._raw(object_id, Tree)
        try:
            return {
                name.decode(errors="surrogateescape"): Entry(mode, entry_id.decode())
                for name, mode, entry_id in parse_tree(data, self.format.oid_length)
            }
        except (FileFormatException, ValueError):
            raise OversizedError(object_id) from None

    def _tree_of(self, commit: str) -> str:
        return self._raw(commit, Commit)[5 : 5 + self.format.hex_length].decode()

    def find(self, commit: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(stat.S_IFDIR, self.tree_of(commit))
        for name in filter(None, path.split("/")):
            if entry is None or not entry.is_tree:
                return None
            entry = self.tree(entry.id).get(name)
        return entry

    def walk(self, tree: str, prefix: str = "") -> Iterator[tuple[str, Entry]]:
        """Every entry below a tree, folders included."""
        for name, entry in self.tree(tree).items():
            yield prefix + name, entry
            if entry.is_tree:
                yield from self.walk(entry.id, f"{prefix}{name}/")

    def compare(
        self, old: str | None, new: str | None, prefix: str = ""
    ) -> Iterator[tuple[str, Entry | None, Entry | None]]:
        """Each path below two trees that differs, folders included, with its two entries."""
        before, after = (self.tree(tree) if tree else {} for tree in (old, new))
        for name in {name for name, _ in before.items() ^ after.items()}:
            was, now = before.get(name), after.get(name)
            yield prefix + name, was, now
            trees = [entry.id if entry and entry.is_tree else None for entry in (was, now)]
            if any(trees):
                yield from self.compare(trees[0], trees[1], f"{prefix}{name}/")

    def blob_id(self, data: bytes) -> str:
        return Blob.from_string(data).get_id(self.format).decode()

    def gc_is_running(self) -> bool:
        return os.path.exists(self._gc_mark)

    def save(self, objects: Mapping[str, ShaFile], *, packed: bool = False) -> None:
        """Write and fsync the objects. The caller holds the board's lock."""
        if packed or len(objects) >= _PACK_FROM:
            self._packs.add(objects.values())
        else:
            for object_id, each in objects.items():
                self._save_loose(self._path(object_id), each)

    def _save_loose(self, path: str, built: ShaFile) -> None:
        with suppress(FileExistsError):
            os.mkdir(folder := os.path.dirname(path))
            adjust_shared_perm(folder, self._permissions)
        # Git never locks an object, so a lock is that of a writer of ours that was killed.
        with suppress(FileNotFoundError):
            os.remove(f"{path}.lock")
        with GitFile(path, "wb", mask=0o444, shared_perm=self._permissions) as file:
            file.write(built.as_legacy_object(compression_level=1))

    def has(self, object_id: str) -> bool:
        return os.path.exists(self._path(object_id)) or self._packs.has(object_id)


class NewObjects:
    """Objects that are built in memory, to be saved together."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._built: dict[str, ShaFile] = {}

    def _add(self, built: ShaFile) -> str:
        built.object_format = self._objects.format
        object_id = built.get_id(self._objects.format).decode()
        self._built[object_id] = built
        return object_id

    def blob(self, data: bytes) -> str:
        return self._add(Blob.from_string(data))

    def tree(self, entries: Mapping[str, Entry]) -> str:
        tree = Tree()
        for name, entry in entries.items():
            tree.add(name.encode(errors="surrogateescape"), entry.mode, ObjectID(entry.id.encode()))
        return self._add(tree)

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        commit = Commit()
        commit.tree = ObjectID(tree.encode())
        commit.parents = [ObjectID(parent.encode()) for parent in parents]
        commit.author, commit.committer = (
            "{} <{}>".format(*name_and_email(self._objects.repository, role)).encode(
                errors="replace"
            )
            for role in ("author", "committer")
        )
        # A remote that checks objects refuses a date before 1970.
        commit.author_time = commit.commit_time = max(int(time.time()), 1)
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = message.encode() + b"\n"
        return self._add(commit)

    def save(self) -> None:
        self._objects.save(self._built)

    def save_any_pruned(self) -> None:
        """`git gc --prune=now` may delete objects in the moment before a ref names them."""
        objects = self._objects
        if self._built and objects.gc_is_running():
            # It may have doomed them already, but it leaves alone a pack that is new to it. The
            # random blob keeps this pack from being taken for one that it is about to drop.
            self.blob(os.urandom(16))
            objects.save(self._built, packed=True)
        else:
            objects.save({i: each for i, each in self._built.items() if not objects.has(i)})


def _shared_permissions(setting: str | None) -> Any:
    if setting is None:
        return None
    from dulwich.repo import parse_shared_repository

    return parse_shared_repository(setting)
