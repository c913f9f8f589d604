"""Reads and writes git objects, through dulwich."""

import os
import stat
import time
import weakref
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from dulwich.errors import ApplyDeltaError, ChecksumMismatch, FileFormatException
from dulwich.file import FileLocked
from dulwich.object_format import get_object_format
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree, parse_tree

from devtwin.git.authors import name_and_email
from devtwin.git.bounded import BoundedReader, TooLargeError
from devtwin.git.repository import Repository

FILE_MODE = 0o100644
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
        self._store = DiskObjectStore(
            os.path.join(repository.location.common_dir, "objects"),
            object_format=self.format,
            fsync_object_files=True,
            loose_compression_level=1,
            pack_compression_level=1,
            shared_perm=_shared_permissions(repository.setting("core.sharedrepository")),
        )
        self._reader = BoundedReader(self._store)
        # A store that is still open when Python exits prints tracebacks.
        weakref.finalize(self, self._store.close)
        self.tree = lru_cache(maxsize=4096)(self._tree)
        self.tree_of = lru_cache(maxsize=256)(self._tree_of)

    def _raw(
        self, object_id: str, kind: type[ShaFile], most_bytes: int = _MOST_TREE_BYTES
    ) -> bytes:
        try:
            number, data = self._reader.read(ObjectID(object_id.encode()), most_bytes)
        except TooLargeError:
            raise OversizedError(object_id) from None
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
            self._store.add_objects([(each, None) for each in objects.values()])
            return
        for each in objects.values():
            try:
                self._store.add_object(each)
            except FileLocked as error:
                # Git never locks an object, so a writer of ours was killed here.
                with suppress(FileNotFoundError):
                    os.remove(error.lockfilename)
                self._store.add_object(each)

    def has(self, object_id: str) -> bool:
        return ObjectID(object_id.encode()) in self._store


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
