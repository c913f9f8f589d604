"""A log that lives and dies with the process."""

import threading
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager

from devtwin.model import limits
from devtwin.store.log import File, Gate, Log, Tips, UnknownTipError
from devtwin.store.tombstones import Erased


class MemoryLog(Log):
    """A list of files; a tip is the list's length."""

    def __init__(self) -> None:
        self._files: list[File | None] = []
        self._contents: dict[str, bytes] = {}
        self._places: dict[str, int] = {}
        self._lock = threading.RLock()

    def tips(self) -> Tips:
        with self._lock:
            return {"memory": str(len(self._files))} if self._files else {}

    def _length(self, tips: Collection[str]) -> int:
        for tip in tips:
            if not tip.isdecimal() or int(tip) > len(self._files):
                raise UnknownTipError(tip)
        return max(map(int, tips), default=0)

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        return list(filter(None, self._files[self._length(since) : self._length(tips)]))

    def find(self, tips: Tips, path: str) -> list[File]:
        there = self._places.get(path, len(self._files)) < self._length(tips.values())
        return [File(path, path)] if there else []

    def read(self, file: File) -> bytes | None:
        data = self._contents.get(file.id)
        return b"" if data and len(data) > limits.BLOB_BYTES else data

    def lock(self) -> AbstractContextManager[object]:
        return self._lock

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        if tips != self.tips():
            return None
        new = {path: data for path, data in files.items() if path not in self._contents}
        erased = Erased(new.items())
        # A replacement takes its original's place, so that it is no news.
        heirs = {heir: old for old in erased for heir in erased.replacements(old) if heir in new}
        moved = {old: heir for heir, old in heirs.items() if old in self._places}
        last = sorted(new.keys() - moved.values())
        if gate:
            gate(str(len(self._files) + len(last)))
        self._contents.update(new)
        for old in self._places.keys() & set(erased):
            place, heir = self._places.pop(old), moved.get(old)
            del self._contents[old]
            self._files[place] = File(heir, heir) if heir else None
            self._places |= {heir: place} if heir else {}
        self._places.update({path: place for place, path in enumerate(last, len(self._files))})
        self._files.extend(File(path, path) for path in last)
        return self.tips()
