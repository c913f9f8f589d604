"""A log that lives and dies with the process."""

import threading
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager

from devtwin.model import limits
from devtwin.store.log import File, Gate, Tips, UnknownTipError


class MemoryLog:
    """A list of files; a tip is the list's length."""

    checkpoint_path: str | None = None

    def __init__(self) -> None:
        self._files: list[File] = []
        self._contents: dict[str, bytes] = {}
        self._places: dict[str, int] = {}
        self._lock = threading.RLock()

    def tips(self) -> Tips:
        with self._lock:
            return {"memory": str(len(self._files))} if self._files else {}

    def keep(self, shown: Tips) -> Tips:
        return self.tips()

    def _length(self, tips: Collection[str]) -> int:
        for tip in tips:
            if not tip.isdecimal() or int(tip) > len(self._files):
                raise UnknownTipError(tip)
        return max(map(int, tips), default=0)

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        return self._files[self._length(since) : self._length(tips)]

    def find(self, tips: Tips, path: str) -> list[File]:
        there = self._places.get(path, len(self._files)) < self._length(tips.values())
        return [File(path, path)] if there else []

    def read(self, file: File) -> bytes | None:
        data = self._contents.get(file.id)
        return b"" if data and len(data) > limits.BLOB_BYTES else data

    def unshared(self, tips: Tips) -> int | None:
        return None

    def lock(self) -> AbstractContextManager[object]:
        return self._lock

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        if tips != self.tips():
            return None
        new = {path: data for path, data in files.items() if path not in self._contents}
        if gate:
            gate(str(len(self._files) + len(new)))
        self._contents.update(new)
        self._places.update({path: place for place, path in enumerate(new, len(self._files))})
        self._files.extend(File(path, path) for path in new)
        return self.tips()
