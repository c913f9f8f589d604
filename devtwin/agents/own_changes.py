"""Which of the changes in a worktree one session made."""

import json
import os
import stat
import time
from contextlib import suppress
from typing import Any
from zlib import crc32

from devtwin.agents.session_memory import SessionMemory
from devtwin.posix import file_stamp
from devtwin.store.locking import replace_file
from devtwin.verbs.session import Session

#: Past these, a file is known by its stamp instead of its content.
MOST_FILES_READ = 2000
MOST_BYTES_READ = 32 * 1024 * 1024

#: A file's mode and size, then its checksum or, as text, its stamp. Empty if there is no file.
Snapshot = list[Any]


def note_start(session: Session, memory: SessionMemory) -> None:
    assert session.worktree
    snapshots: dict[str, Snapshot] = {}
    room = MOST_BYTES_READ
    for path in sorted(session.worktree.dirty):
        snapshot = _snapshot(
            os.path.join(session.git.root, path), room if len(snapshots) < MOST_FILES_READ else 0
        )
        room -= _bytes_read(snapshot)
        snapshots[path] = snapshot
    memory.note(began=time.time(), head=session.worktree.head)
    with suppress(OSError):
        replace_file(memory.dirty_file, [json.dumps(snapshots).encode()])


def uncommitted(session: Session, memory: SessionMemory) -> list[str]:
    """The dirty files, but for those that are as the session found them, or another's work."""
    assert session.worktree
    snapshots: dict[str, Snapshot] = {}
    with suppress(OSError, ValueError), open(memory.dirty_file, "rb") as file:
        snapshots = json.load(file)
    root, own = session.git.root, memory.files("wrote")
    began = memory.latest("began") or time.time()
    changed = {
        path
        for path in session.worktree.dirty
        if path not in snapshots
        or snapshots[path] != _snapshot(os.path.join(root, path), _bytes_read(snapshots[path]))
    }
    for path, written_at in memory.others_writes() if changed else ():
        # What another wrote before this session began may have been changed again since.
        if path in changed and written_at >= min(began, _changed_at(os.path.join(root, path))):
            changed -= {path} - own
    return sorted(changed)


def _changed_at(path: str) -> float:
    with suppress(OSError):
        return os.lstat(path).st_mtime
    return time.time()


def _bytes_read(snapshot: Snapshot) -> int:
    return int(snapshot[1]) if snapshot[2:] and isinstance(snapshot[2], int) else 0


def _snapshot(path: str, most_bytes: int) -> Snapshot:
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return [os.readlink(path)]
        if not stat.S_ISREG(status.st_mode):
            return [stat.S_IFMT(status.st_mode)]
        if status.st_size > most_bytes:
            return [status.st_mode, status.st_size, file_stamp(path)]
        with open(path, "rb") as file:
            return [status.st_mode, status.st_size, crc32(file.read())]
    except OSError:
        return []
