"""What one session of an agent has done and been told in one worktree, in local files that expire.

Hooks run side by side and may not wait for a lock. So each appends to the session's journal and
reads it back, and the order of the lines settles which of them speaks. Where nothing can be
written, things are told again, which loses none.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any
from zlib import crc32

from devtwin.git.checkout import Checkout

KEPT_DAYS = 30
KEPT_FILES = 400
_SAME_EVENT_SECONDS = 30

Entry = dict[str, Any]


class SessionMemory:
    def __init__(self, checkout: Checkout, host: str, session_id: str, subagent: str = "") -> None:
        self.checkout, self._id = checkout, session_id
        #: A subagent shares the session's files and claims, but has a context of its own.
        self.subagent = subagent
        readable = re.sub(r"[^A-Za-z0-9-]", "_", session_id[:64])
        self._worktree = _key(checkout.root)
        self._stem = stem = checkout.local_file(
            "sessions", f"{readable}-{_key(f'{host} {session_id}')}"
        )
        self._journal = f"{stem}.{self._worktree}.jsonl"
        self.dirty_file = f"{stem}.{self._worktree}.dirty.json"
        #: The one file that the worktree's sessions share.
        self.watch_file = checkout.local_file("sessions", f"{self._worktree}.watch.json")
        self._entries = _read(self._journal)

    def note(self, **facts: object) -> None:
        self._append(facts)

    def latest(self, fact: str) -> Any:
        return _latest(self._entries, fact)

    def latest_elsewhere(self, fact: str) -> Any:
        """What the same session noted in the worktree that it was in last."""
        with suppress(OSError), os.scandir(os.path.dirname(self._stem)) as files:
            own = [f for f in files if f.path.startswith(self._stem) and f.name.endswith(".jsonl")]
            own.sort(key=lambda file: file.stat().st_mtime_ns)
            return _latest([entry for file in own for entry in _read(file.path)], fact)
        return None

    def is_answered(self, event: str, registration: str) -> bool:
        """Whether another hook, such as one from Claude's settings, has answered this event."""
        if not self._id:
            return False
        mine = {"event": event, "by": registration, "at": time.time()}
        began, heard = 0.0, set[str]()
        for entry in [*self._append(mine), mine]:
            if entry.get("event") == event:
                if entry["by"] in heard or abs(entry["at"] - began) > _SAME_EVENT_SECONDS:
                    began, heard = entry["at"], set()
                heard.add(entry["by"])
        return len(heard) > 1

    def replaces(self, fact: str, old: object, new: object) -> bool:
        """Change a fact, and say whether this hook was the one that changed it from `old`."""
        before = self._append({fact: new})
        return _latest(before, fact) in (None, old)

    def unheard(self, keys: Collection[str]) -> set[str]:
        """Those that this context has not been told."""
        return set(keys) - self._told(self._entries)

    def tell(self, keys: Collection[str]) -> set[str]:
        """Those that this context has not been told. From now on it has."""
        new = self.unheard(keys)
        return new and new - self._told(self._append({"told": sorted(new), "to": self.subagent}))

    def forget_told(self) -> None:
        if self._told(self._entries):
            self.note(told=None, to=self.subagent)

    def _told(self, entries: list[Entry]) -> set[str]:
        told: set[str] = set()
        for entry in entries:
            if entry.get("to") == self.subagent:
                if entry["told"] is None:
                    told.clear()
                else:
                    told.update(entry["told"])
        return told

    def note_files(self, read: Collection[str], written: Collection[str]) -> None:
        if written:
            self.note(wrote=list(written), at=time.time())
        if new := set(read) - self.files("read"):
            self.note(read=sorted(new))

    def files(self, *uses: str) -> set[str]:
        """The paths that this session `read` or `wrote`."""
        return {path for entry in self._entries for use in uses for path in entry.get(use, ())}

    def others_writes(self) -> Iterator[tuple[str, float]]:
        """Each path that another session wrote in this worktree, and when."""
        folder, own = os.path.split(self._journal)
        with suppress(OSError):
            for name in os.listdir(folder):
                if name != own and name.endswith(f".{self._worktree}.jsonl"):
                    for entry in _read(os.path.join(folder, name), holding=b'"wrote"'):
                        yield from ((path, entry["at"]) for path in entry.get("wrote", ()))

    def _append(self, entry: Entry) -> list[Entry]:
        """Returns the entries that stand before this one."""
        entry = {**entry, "id": os.urandom(6).hex()}
        with suppress(OSError):
            if not os.path.exists(self._journal):
                os.makedirs(folder := os.path.dirname(self._journal), exist_ok=True)
                _expire(folder)
            with open(self._journal, "ab", buffering=0) as file:
                file.write(b"\n" + json.dumps(entry).encode())
            os.utime(self.dirty_file)
        self._entries = _read(self._journal)
        ids = [each.get("id") for each in self._entries]
        # What cannot be recorded cannot be ordered either.
        return self._entries[: ids.index(entry["id"])] if entry["id"] in ids else []


def _latest(entries: list[Entry], fact: str) -> Any:
    return next((entry[fact] for entry in reversed(entries) if fact in entry), None)


def _key(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _read(journal: str, holding: bytes = b"{") -> list[Entry]:
    try:
        with open(journal, "rb") as file:
            lines = [line for line in file if holding in line]
    except OSError:
        return []
    try:
        entries = json.loads(b"[%s]" % b",".join(lines))
    except ValueError:
        # A full disk has cut a line short.
        entries = []
        for line in lines:
            with suppress(ValueError):
                entries.append(json.loads(line))
    return [entry for entry in entries if isinstance(entry, dict)]


def _expire(folder: str) -> None:
    line = time.time() - KEPT_DAYS * 86400
    # Another session may be doing the same.
    with suppress(OSError), os.scandir(folder) as files:
        newest_first = sorted(((file.stat().st_mtime, file.path) for file in files), reverse=True)
        for place, (changed, path) in enumerate(newest_first):
            if changed < line or place >= KEPT_FILES:
                os.remove(path)
