"""Where each identity left off, kept in local files.

`seen` is the last brief. `unread` is the last time that nothing was left out, so `changes` can
show what a brief had no room for.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from devtwin.briefing.news import cursor_of, tips_of
from devtwin.model.actor import Actor
from devtwin.model.errors import DevtwinError
from devtwin.store.locking import replace_file
from devtwin.verbs.session import Session


class Bookmark(NamedTuple):
    seen: str
    unread: str


class _Owner(NamedTuple):
    identity: str
    project_key: str


def _project_key(session: Session) -> str:
    return f"{session.project.scope} {session.project.path}"


def _file(session: Session) -> str:
    """There is one for each identity in each project."""
    key = f"{session.identity} {_project_key(session)}".encode(errors="replace")
    readable = re.sub(rb"[^\w@+.-]", b"_", key)[:120].decode()
    return session.git.local_file("cursors", f"{readable}-{crc32(key):08x}.json")


def load(session: Session) -> Bookmark | None:
    """An agent that is new in a worktree starts where its person's agent last looked."""
    if session.repository is None:
        return None
    if (own := _own(session)) or not session.is_agent:
        return own
    me = Actor.named(session.identity)
    others = ((Actor.named(name), bookmark) for name, bookmark in _latest_first(session))
    kin = [each for each in others if each[0].is_agent and each[0].person == me.person]
    return min(kin, key=lambda each: each[0].host != me.host)[1] if kin else None


def _own(session: Session) -> Bookmark | None:
    found = _read(_file(session))
    return found[1] if found else None


def readers(session: Session, most: int = 50) -> list[str]:
    """Those who have had a brief of this project in this clone, the latest first."""
    return [name for name, _ in islice(_latest_first(session), most)]


def _latest_first(session: Session) -> Iterator[tuple[str, Bookmark]]:
    folder, project_key = session.git.local_file("cursors"), _project_key(session)
    with suppress(OSError), os.scandir(folder) as entries:
        files = sorted(entries, key=lambda entry: -entry.stat().st_mtime)
        for owner, bookmark in filter(None, (_read(file.path) for file in files)):
            if owner.project_key == project_key:
                yield owner.identity, bookmark


def _read(path: str) -> tuple[_Owner, Bookmark] | None:
    with suppress(OSError, ValueError, TypeError, AttributeError, DevtwinError):
        with open(path, "rb") as file:
            identity, project_key, seen, unread = json.load(file)
        for cursor in (seen, unread):
            tips_of(cursor)
        return _Owner(str(identity), project_key), Bookmark(seen, unread)
    return None


def save(session: Session, bookmark: Bookmark) -> None:
    """Where nothing can be written, the same changes are told again, which loses none."""
    if session.repository and bookmark != _own(session):
        stored = json.dumps([session.identity, _project_key(session), *bookmark])
        with suppress(OSError):
            replace_file(_file(session), [stored.encode()])


def start(session: Session) -> None:
    """A first brief reports no changes, so whoever awaits news needs a cursor before that."""
    if session.repository and _own(session) is None:
        cursor = cursor_of(session.board.state)
        save(session, load(session) or Bookmark(cursor, cursor))
