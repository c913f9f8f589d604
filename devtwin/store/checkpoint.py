"""A disposable copy of the fold, so that a command reads only the pages that it needs.

The file is JSON Lines and only ever appended to or replaced whole, so readers need no lock. A
page is one JSON object. The last line is a manifest that gives each page's extent and checksum.
"""

import json
import mmap
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from zlib import crc32

from devtwin import posix
from devtwin.model.convert import stored_fields
from devtwin.model.version import VERSION
from devtwin.store.locking import replace_file

T = TypeVar("T")
Page = dict[str, Any]
#: Offset, length and CRC-32 as one number, since every command parses thousands of them.
Extent = int
_SPAN = 2**32

# Raise the number with any change to what the fold computes or to how a table is laid out.
_VERSION = f"{VERSION}/27"
_MANIFEST = b'\n["manifest",'
_SLACK_BYTES = 4 * 1024 * 1024
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=stored_fields).encode


class Checkpoint:
    def __init__(self, path: str | None = None) -> None:
        """An empty checkpoint. Without a path it lives in memory alone."""
        self.path = path
        self.facts: dict[str, Any] = {}
        #: Stands in for it when a page turns out to be damaged. A mere cache starts again empty.
        self.rebuild: Callable[[], Checkpoint] = partial(_discarded, path)
        #: The values of texts that were stored a moment ago. A first brief reads them all again.
        self.just_packed: dict[str, Any] = {}
        self._file: int | None = None
        self._extents: dict[str, Extent] = {}
        self._pages: dict[str, Page] = {}
        self._loaded: dict[str, Sequence[Any]] = {}
        self._changed: set[str] = set()
        self._parent: Checkpoint | None = None

    @classmethod
    def open(cls, path: str, earlier: "Checkpoint | None" = None) -> "Checkpoint":
        """The saved checkpoint, or an empty one. Pages that `earlier` has parsed are reused."""
        self = cls(path)
        with suppress(OSError, ValueError):
            file = self._hold(path)
            with mmap.mmap(file, 0, access=mmap.ACCESS_READ) as data:
                self.facts, self._extents = _last_manifest(data)
            self._file = file
        if earlier:
            for name, page in earlier._pages.items():
                old, new = earlier._extents.get(name), self._extents.get(name)
                if old and new and (old - new) % _SPAN**2 == 0 and name not in earlier._changed:
                    self._pages[name] = page
            self._loaded = {n: v for n, v in earlier._loaded.items() if n in self._pages}
        return self

    @classmethod
    def open_if_sound(cls, path: str) -> "Checkpoint":
        """For a small cache whose facts vouch for its pages, so that none may be missing."""
        self = cls.open(path)
        return self if all(map(self._read_if_sound, self._extents)) else cls(path)

    def _hold(self, path: str) -> int:
        # An open file stays readable after another process has replaced it.
        file = posix.open_without_waiting(path)
        weakref.finalize(self, os.close, file)
        return file

    def fork(self) -> "Checkpoint":
        """A scratch copy whose changes go nowhere."""
        fork = Checkpoint()
        fork.facts, fork._parent = dict(self.facts), self
        return fork

    def page(self, name: str) -> Page:
        try:
            return self._pages[name]
        except KeyError:
            return self._pages.setdefault(name, self._load(name))

    def loaded(self, name: str, load: Callable[[Page], Sequence[T]]) -> Sequence[T]:
        """A page's typed values. A server keeps them for as long as the page stays the same."""
        if self._parent and name not in self._changed:
            return self._parent.loaded(name, load)
        if name not in self._loaded:
            self._loaded[name] = load(page) if (page := self.page(name)) else ()
        return self._loaded[name]

    def contents(self) -> tuple[dict[str, Any], dict[str, str]]:
        """The facts and a hash of each page, to compare without holding every page at once."""
        from hashlib import sha256

        def digest(page: Page) -> str:
            return sha256(_dumps(sorted(page.items())).encode()).hexdigest()

        names = {*self._extents, *self._pages}
        pages = ((n, self._pages[n] if n in self._pages else self._load(n)) for n in names)
        # Who wrote last says how the checkpoint came about, and nothing of the log.
        facts = {key: value for key, value in self.facts.items() if value and key != "own_writes"}
        return facts, {name: digest(page) for name, page in pages if page}

    def checksum(self, name: str) -> int | None:
        """The same for as long as the page is. None for one that has not been saved."""
        if name in self._changed:
            return None
        return self._parent.checksum(name) if self._parent else self._extents.get(name, 0) % _SPAN

    def page_to_change(self, name: str) -> Page:
        """A page to set keys in. Its values may be shared: replace them, never mutate them."""
        self._loaded.pop(name, None)
        if name not in self._changed:
            self._pages[name] = dict(self.page(name))
            self._changed.add(name)
        return self._pages[name]

    def _load(self, name: str) -> Page:
        if self._parent:
            return self._parent.page(name)
        if name not in self._extents:
            return {}
        if data := self._read_if_sound(name):
            page: Page = json.loads(data)
            return page
        self._parent = self.rebuild()
        return self._parent.page(name)

    def _read_if_sound(self, name: str) -> bytes | None:
        with suppress(OSError):
            if crc32(data := self._read(name)) == self._extents[name] % _SPAN:
                return data
        return None

    def _read(self, name: str) -> bytes:
        assert self._file is not None
        offset, length = divmod(self._extents[name] // _SPAN, _SPAN)
        return posix.read_at(self._file, length, offset)

    def save(self) -> None:
        """Keep the changes for the next command. Failing to, as on a full disk, only costs time."""
        if self.path is None or self._parent:
            return
        with suppress(OSError):
            if self._file is None:
                self._rewrite(self.path)
            elif os.path.samestat(status := os.fstat(self._file), os.stat(self.path)):
                in_use = sum(each // _SPAN % _SPAN for each in self._extents.values())
                if status.st_size > 2 * in_use + _SLACK_BYTES:
                    self._rewrite(self.path)
                else:
                    self._append(self.path, self._file)

    def _encode(self, name: str) -> tuple[bytes, int]:
        if name not in self._changed:
            return self._read(name), self._extents[name] % _SPAN
        data = b"\n" + _dumps(self._pages[name]).encode()
        return data, crc32(data)

    def _manifest(self, extents: dict[str, Extent]) -> bytes:
        body = _dumps([_VERSION, self.facts, extents]).encode()
        return b"%s%d,%s]\n" % (_MANIFEST, crc32(body), body)

    def _append(self, path: str, held: int) -> None:
        extents = dict(self._extents)
        with open(os.open(path, os.O_WRONLY | os.O_APPEND), "ab", buffering=0) as file:
            if not os.path.samestat(os.fstat(file.fileno()), os.fstat(held)):
                return
            for name in self._changed:
                data, checksum = self._encode(name)
                if file.write(data) != len(data):
                    return
                # Others append too, so the offset is known only after the write.
                extents[name] = _extent(file.tell() - len(data), len(data), checksum)
            file.write(self._manifest(extents))
        self._extents, self._changed = extents, set()

    def _rewrite(self, path: str) -> None:
        extents: dict[str, Extent] = {}

        def lines() -> Iterator[bytes]:
            offset = 0
            for name in sorted(self._changed | self._extents.keys()):
                data, checksum = self._encode(name)
                extents[name] = _extent(offset, len(data), checksum)
                offset += len(data)
                yield data
            yield self._manifest(extents)

        replace_file(path, lines())
        # Should a rival have replaced the file just now, the checksums will tell.
        self._file, self._extents, self._changed = self._hold(path), extents, set()


def _discarded(path: str | None) -> Checkpoint:
    with suppress(OSError):
        os.remove(path or "")
    return Checkpoint()


def _extent(offset: int, length: int, checksum: int) -> Extent:
    return (offset * _SPAN + length) * _SPAN + checksum


def _last_manifest(data: mmap.mmap) -> tuple[dict[str, Any], dict[str, Extent]]:
    end = len(data)
    while (start := data.rfind(_MANIFEST, 0, end)) >= 0:
        line = data[start + len(_MANIFEST) : data.find(b"\n", start + 1)]
        checksum, _, body = line.removesuffix(b"]").partition(b",")
        if checksum == b"%d" % crc32(body):
            version, facts, extents = json.loads(body)
            if version == _VERSION:
                return facts, extents
            break
        end = start
    raise ValueError("no usable manifest")
