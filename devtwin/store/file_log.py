"""A log in one file of this clone, where no push, fetch, prune or history rewrite reaches.

Each file of the log is a line, and a line that names the new tip ends each write:

    +PATH CHECKSUM CONTENT
    =TIP CHECKSUM NOTE

What follows the last such line was cut short, and does not count.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple
from zlib import crc32

from devtwin import posix
from devtwin.model import limits
from devtwin.store import layout
from devtwin.store.locking import ReentrantLock, replace_file
from devtwin.store.log import File, Gate, Log, Tips, UnknownTipError

_HEADER = b"devtwin log 1\n"
_END_LINE = re.compile(rb"\n=(\w+) ([0-9a-f]{8}) (.*)(?=\n)")
_TAIL_BYTES = 4096
_RECENT_BYTES = 64 * 1024


class End(NamedTuple):
    tip: str | None
    #: Of a safety copy: the tips in git that hold exactly its files, if that is known.
    note: Tips
    offset: int


class FileLog(Log):
    def __init__(self, path: str, name: str, aliases: Callable[[], dict[str, str]] = dict) -> None:
        """`name` is the key of its tip, and how its tips and the ids of its files begin."""
        self.path, self.name, self._aliases = path, name, aliases
        self._lock = ReentrantLock(f"{path}.lock")
        self._forget()

    def _forget(self) -> None:
        self._data = b""
        self._index: dict[str, dict[str, int]] | None = None

    def end(self) -> End:
        with (
            suppress(FileNotFoundError, NotADirectoryError),
            open(posix.open_without_waiting(self.path), "rb") as file,
        ):
            size = os.fstat(file.fileno()).st_size
            for start in (max(size - _TAIL_BYTES, 0), 0):
                if ends := list(_ends(posix.read_at(file.fileno(), size - start, start))):
                    return ends[-1]._replace(offset=start + ends[-1].offset)
        return End(None, {}, 0)

    def _recent(self) -> bytes:
        with suppress(OSError), open(posix.open_without_waiting(self.path), "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _RECENT_BYTES, 0))
            return file.read()
        return b""

    def noted_lately(self, git_tip: str) -> bool:
        return any(git_tip in end.note.values() for end in _ends(self._recent(), git_tip))

    def added_lately(self, tips: list[str], since: list[str]) -> dict[File, bytes] | None:
        """What was added between those tips in git, if this copy's last writes tell."""
        tail, files = self._recent(), {}
        start, end = _end_noting(tail, since), _end_noting(tail, tips)
        if not 0 < start <= end:
            return None
        for line in _file_lines(tail, start - 1, end):
            if (data := _content(tail, line.end(), line[2].decode())) is None:
                return None
            files[File(line[1].decode(), self._id(line[2]))] = data
        return files

    def tips(self) -> Tips:
        tip = self.end().tip
        return {self.name: tip} if tip else {}

    def _offset(self, tips: Collection[str]) -> int:
        """Where the latest of those tips ends. Only a new tip has the file read again."""
        offsets = [0]
        for tip in tips:
            line = b"\n=%s " % tip.encode()
            if (offset := self._data.rfind(line)) < 0:
                self._load()
                if (offset := self._data.rfind(line)) < 0:
                    raise UnknownTipError(tip)
            offsets.append(offset)
        return max(offsets)

    def _load(self) -> None:
        self._forget()
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            self._data = file.read()

    def _span(self, tips: Collection[str], since: Collection[str]) -> tuple[int, int]:
        self._offset([*tips, *since])  # Loading again would move the first answer.
        return self._offset(since), self._offset(tips)

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        start, end = self._span(tips, since)
        lines = _file_lines(self._data, start, end)
        files = dict.fromkeys(File(line[1].decode(), self._id(line[2])) for line in lines)
        return [file for file in files if not start or self._places(file.path)[file.id] > start]

    def _id(self, checksum: bytes) -> str:
        return f"{self.name}-{checksum.decode()}"

    def _places(self, path: str) -> dict[str, int]:
        """Each id at a path, to where its content first begins."""
        if self._index is None:
            self._index = {}
            for line in _file_lines(self._data):
                places = self._index.setdefault(line[1].decode(), {})
                places.setdefault(self._id(line[2]), line.end())
        return self._index.get(path, {})

    def find(self, tips: Tips, path: str) -> list[File]:
        end = self._offset(tips.values())
        return sorted(File(path, each) for each, at in self._places(path).items() if at < end)

    def read(self, file: File) -> bytes | None:
        if file.id not in self._places(file.path):
            self._load()
        if (start := self._places(file.path).get(file.id)) is None:
            return None
        data = _content(self._data, start, file.id.rpartition("-")[2])
        return data if data and len(data) <= limits.BLOB_BYTES else b""

    def has(self, tip: str) -> bool:
        try:
            return bool(self._offset([tip]))
        except UnknownTipError:
            return False

    def tip_noting(self, git_tip: str) -> str | None:
        """The first tip whose note names that commit."""
        self._offset(self.tips().values())
        return next((e.tip for e in _ends(self._data, git_tip) if git_tip in e.note.values()), None)

    def lock(self) -> AbstractContextManager[object]:
        return self._lock.held()

    def append(
        self,
        tips: Tips,
        files: Mapping[str, bytes],
        message: str = "",
        gate: Gate | None = None,
        *,
        note: Tips | None = None,
        durable: bool = True,
    ) -> Tips | None:
        with self.lock():
            end, tip = self.end(), self.name + os.urandom(8).hex()
            if end.tip != tips.get(self.name):
                return None
            said = json.dumps(note or {}, separators=(",", ":")).encode()
            last = b"=%s %08x %s\n" % (tip.encode(), crc32(said), said)

            def ending() -> Iterator[bytes]:
                if gate:
                    gate(tip)
                yield last

            erases = any(map(layout.is_tombstone, files))
            if erases or not (end.tip and os.access(self.path, os.W_OK)):
                lines = (self._without_erased(end, files), ending())
                replace_file(self.path, (line for part in lines for line in part), durable=durable)
                self._forget()
            else:
                self._extend(end, [*map(_line, files, files.values())], ending(), durable)
        return {self.name: tip}

    def _extend(self, end: End, lines: list[bytes], last: Iterable[bytes], durable: bool) -> None:
        with open(self.path, "r+b") as file:
            file.truncate(file.seek(end.offset))
            try:
                file.writelines(lines)
                file.flush()
                file.writelines(last)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            except BaseException:
                os.truncate(self.path, end.offset)
                raise

    def _without_erased(self, end: End, files: Mapping[str, bytes]) -> Iterator[bytes]:
        """Every line, old and new. A replacement takes its original's place, so it is no news."""
        from devtwin.store.tombstones import Erased

        self._load()
        erased, written = Erased(files.items(), self._aliases()), set[bytes]()
        old = [line + b"\n" for line in self._data[: end.offset].split(b"\n")[1:-1]]
        yield _HEADER
        for line in [*old, *map(_line, files, files.values())]:
            path = line[1 : line.find(b" ")].decode(errors="replace")
            if path == layout.FORMAT_PATH and erased.takes_back(
                _unescaped(line.split(b" ", 2)[2][:-1])
            ):
                continue
            heirs = erased.replacements(path) if path in erased else None
            for kept in (
                [line] if heirs is None else [_line(p, files[p]) for p in heirs if p in files]
            ):
                if kept not in written:
                    written.add(kept)
                    yield kept


def _file_lines(data: bytes, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[bytes]]:
    return re.compile(rb"\n\+(\S+) ([0-9a-f]{8}) ").finditer(data, start, end)


def _content(log: bytes, start: int, checksum: str) -> bytes | None:
    data = _unescaped(log[start : log.find(b"\n", start)])
    return data if f"{crc32(data):08x}" == checksum else None


def _ends(data: bytes, mentioning: str = "") -> Iterator[End]:
    wanted = mentioning.encode()
    for line in _END_LINE.finditer(data):
        if wanted in line[3] and b"%08x" % crc32(line[3]) == line[2]:
            yield End(line[1].decode(), json.loads(line[3]), line.end() + 1)


def _end_noting(data: bytes, tips: list[str]) -> int:
    """Where the last write ends whose note has exactly those tips, or 0."""
    ends = _ends(data, max(tips)) if tips else ()
    return max((end.offset for end in ends if set(end.note.values()) == set(tips)), default=0)


def _line(path: str, data: bytes) -> bytes:
    escaped = data.replace(b"\x10", b"\x10e").replace(b"\n", b"\x10n")
    return b"+%s %08x %s\n" % (path.encode(), crc32(data), escaped)


def _unescaped(text: bytes) -> bytes:
    return text.replace(b"\x10n", b"\n").replace(b"\x10e", b"\x10")
