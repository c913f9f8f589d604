"""Where each identity left off, kept in local files.

`seen` is the last brief. `unread` is the last time that nothing was left out, so `changes` can
show what a brief had no room for.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from devtwin.briefing.cursor import cursor_of, tips_of
from devtwin.model.errors import DevtwinError
from devtwin.store.locking import replace_file
from devtwin.verbs.session import Session


class Bookmark(NamedTuple):
    seen: str
    unread: str


def personal_file(session: Session, kind: str) -> str:
    """A file of this clone for one identity in one project."""
    project = session.project
    key = f"{session.identity} {project.scope} {project.path}".encode(errors="replace")
    readable = re.sub(rb"[^\w@+.-]", b"_", key)[:120].decode()
    return session.git.local_file(kind, f"{readable}-{crc32(key):08x}.json")


def load(session: Session) -> Bookmark | None:
    if session.repository is None:
        return None
    with suppress(OSError, ValueError, TypeError, AttributeError, DevtwinError):
        with open(personal_file(session, "cursors"), "rb") as file:
            bookmark = Bookmark(*json.load(file))
        for cursor in bookmark:
            tips_of(cursor)
        return bookmark
    return None


def save(session: Session, bookmark: Bookmark) -> None:
    """Where nothing can be written, the same changes are told again, which loses none."""
    if session.repository and bookmark != load(session):
        with suppress(OSError):
            replace_file(personal_file(session, "cursors"), [json.dumps(bookmark).encode()])


def start(session: Session) -> None:
    if load(session) is None:
        cursor = cursor_of(session.board.state)
        save(session, Bookmark(cursor, cursor))
