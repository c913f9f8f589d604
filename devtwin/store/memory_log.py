"""A log that lives and dies with the process."""

import threading
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager

from devtwin.store.log import File, Gate, Tips, UnknownTipError


class MemoryLog:
    """A list of files; a tip is the list's length."""

    checkpoint_path: str | None = None

    def __init__(self) -> None:
        self._files: list[File] = []
        self._contents: dict[str, bytes] = {}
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
        return self._files[self._length(since) : self._length(tips)]

    def find(self, tips: Tips, path: str) -> list[File]:
        return [File(path, path)] if path in self._contents else []

    def read(self, file: File) -> bytes | None:
        return self._contents.get(file.id)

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
        self._files.extend(File(path, path) for path in new)
        return self.tips()
