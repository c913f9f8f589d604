"""What one session of an agent has been told, in local files that expire.

Hooks run side by side and may not wait for a lock. So each appends to the session's journal and
reads it back, and the order of the lines settles which of them speaks. Where nothing can be
written, things are told again, which loses none.
"""

import json
import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from zlib import crc32

from devtwin.briefing.cursor import cursor_of
from devtwin.verbs import cursors
from devtwin.verbs.session import Session

KEPT_DAYS = 30
KEPT_FILES = 400
_ECHO_SECONDS = 30

Entry = dict[str, Any]


class SessionMemory:
    def __init__(self, session: Session, host: str, session_id: str) -> None:
        self._session, self._id = session, session_id
        key = f"{host} {session_id or session.identity} {session.git.root}".encode(errors="replace")
        readable = re.sub(r"[^A-Za-z0-9-]", "_", session_id[:64])
        self._stem = session.git.local_file("sessions", f"{readable}-{crc32(key):08x}")
        self._journal = f"{self._stem}.jsonl"
        self.dirty_file = f"{self._stem}.dirty.json"

    @property
    def has_begun(self) -> bool:
        return os.path.exists(self.dirty_file)

    def is_echo(self, event: str, registration: str) -> bool:
        """Whether another hook, such as one from Claude's settings, has answered this event."""
        if not self._id:
            return False
        mine = {"event": event, "by": registration, "at": time.time()}
        began, heard = 0.0, set[str]()
        for entry in [*self._append(mine), mine]:
            if entry.get("event") == event:
                if entry["by"] in heard or abs(entry["at"] - began) > _ECHO_SECONDS:
                    began, heard = entry["at"], set()
                heard.add(entry["by"])
        return len(heard) > 1

    def news_begins(self, *, again: bool) -> str:
        """The cursor that this session's news starts from. `again` keeps to the earlier one."""
        from devtwin.verbs.briefs import still_known

        session = self._session
        project, now = session.project.id, cursor_of(session.state)
        earlier = [entry["since"] for entry in self._entries() if entry.get("project") == project]
        if again and earlier:
            since = earlier[-1]
        else:
            bookmark = cursors.load(session)
            since = bookmark.seen if bookmark else now
            self._append({"project": project, "since": since})
        return still_known(session, since) or now

    def untold(self, keys: Collection[str]) -> set[str]:
        """Those that the session has not been told. From now on it has."""
        new = set(keys) - _told(self._entries())
        return new and new - _told(self._append({"told": sorted(new)}))

    def forget_told(self) -> None:
        if _told(self._entries()):
            self._append({"told": None})

    def _entries(self) -> list[Entry]:
        entries = []
        with suppress(OSError), open(self._journal, "rb") as file:
            for line in file:
                # A full disk may have cut a line short.
                with suppress(ValueError):
                    entries.append(json.loads(line))
        return [entry for entry in entries if isinstance(entry, dict)]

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
        entries = self._entries()
        # What cannot be recorded cannot be ordered either.
        return entries[: entries.index(entry)] if entry in entries else []


def _told(entries: list[Entry]) -> set[str]:
    told: set[str] = set()
    for entry in entries:
        if (keys := entry.get("told", [])) is None:
            told.clear()
        else:
            told.update(keys)
    return told


def _expire(folder: str) -> None:
    line = time.time() - KEPT_DAYS * 86400
    # Another session may be doing the same.
    with suppress(OSError), os.scandir(folder) as files:
        newest_first = sorted(((file.stat().st_mtime, file.path) for file in files), reverse=True)
        for place, (changed, path) in enumerate(newest_first):
            if changed < line or place >= KEPT_FILES:
                os.remove(path)
