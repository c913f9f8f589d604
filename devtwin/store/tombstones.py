"""Tombstones: the files that say which other files are gone, and what stands in their place."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from devtwin.model.ids import sha256
from devtwin.store import layout

_ERASABLE = ("log/", "records/", "restores/")
_FILES_PER_TOMBSTONE = 20_000

#: Each path that is gone, to the path of its replacement if it has one.
Gone = Mapping[str, str | None]


class Tombstone(NamedTuple):
    files: Gone
    #: The tasks, records and comments whose whole text was erased.
    items: frozenset[str] = frozenset()
    #: The SHA-256 of a `format.json` that was raised by mistake.
    format: str | None = None


def tombstone_files(gone: Gone, **said: object) -> dict[str, bytes]:
    """Private paths get a private tombstone, so that a shared one does not reveal them."""
    files = {}
    for prefix in ("", layout.PRIVATE):
        paths = sorted(path for path in gone if layout.is_private(path) == bool(prefix))
        for start in range(0, len(paths), _FILES_PER_TOMBSTONE):
            part = {path: gone[path] for path in paths[start : start + _FILES_PER_TOMBSTONE]}
            path, data = tombstone_file(**said, files=part)
            files[prefix + path] = data
    return files


def tombstone_file(**said: object) -> tuple[str, bytes]:
    data = json.dumps(said, separators=(",", ":")).encode() + b"\n"
    return f"{layout.TOMBSTONES}/{sha256(data)}.json", data


def _parse(path: str, data: bytes) -> Tombstone:
    """One that makes no sense says nothing."""
    try:
        said: Any = json.loads(data)
        prefix = layout.PRIVATE if layout.is_private(path) else ""
        erasable = tuple(prefix + folder for folder in _ERASABLE)
        files = {
            old: new if isinstance(new, str) and new.startswith(erasable) else None
            for old, new in said.get("files", {}).items()
            if old.startswith(erasable)
        }
        return Tombstone(files, frozenset(map(str, said.get("items", ()))), said.get("format"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return Tombstone({})


class Erased:
    """What some tombstones say together."""

    def __init__(
        self,
        files: Iterable[tuple[str, bytes | None]] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self._withheld: dict[str, str] = {}
        self.tombstones: dict[str, Tombstone] = {}
        #: Two clones that purge one file at once each give it a replacement.
        self._next: dict[str, set[str]] = {}
        self.add(files, aliases)

    def add(
        self, files: Iterable[tuple[str, bytes | None]], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._withheld |= {alias: path for path, alias in (aliases or {}).items()}
        for path, data in files:
            if data and layout.is_tombstone(path) and layout.is_genuine(path, data):
                tombstone = _parse(path, data)
                gone = {self._withheld.get(old, old): new for old, new in tombstone.files.items()}
                self.tombstones[path] = tombstone._replace(files=gone)
                for old, new in gone.items():
                    self._next.setdefault(old, set()).update([new] if new else [])

    def __contains__(self, path: str) -> bool:
        return path in self._next

    def __iter__(self) -> Iterator[str]:
        return iter(self._next)

    def revealing(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Tombstones for those of the paths that only this clone knows to be gone."""
        found = filter(self.__contains__, set(self._withheld.values()).intersection(paths))
        return tombstone_files({path: min(self.replacements(path), default=None) for path in found})

    def add_replacements(self, path: str, heirs: Iterable[str]) -> None:
        self._next[path].update(heirs)

    def takes_back(self, format_file: bytes | None) -> bool:
        digest = sha256(format_file or b"")
        is_raised = (layout.format_version(format_file or b"") or 0) > layout.FORMAT_VERSION
        return is_raised and any(each.format == digest for each in self.tombstones.values())

    def replacements(self, path: str) -> list[str]:
        """What stands in a file's place, after however many purges."""
        seen, waiting = {path}, [path]
        while waiting:
            later = self._next.get(waiting.pop(), set()) - seen
            seen |= later
            waiting += later
        return sorted(each for each in seen if each not in self)
