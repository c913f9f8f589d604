"""A session for each request, over boards that stay in memory between requests."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock

from devtwin import environment
from devtwin.git.repository import Repository
from devtwin.store.board import Board
from devtwin.verbs.session import Session

# Both read `.mcp.json`, so either may start a server that was registered for the other.
_SHARE_A_FILE = {"claude", "copilot"}
_WARM_BOARDS = 8
# Codex gives up on a call after a minute. A write that landed after that would be made twice.
_LOCK_SECONDS = 45


def host_of(agent: str | None, client: str | None) -> str:
    """Never None, which would make the caller the person.

    The client's name goes before the environment, which may be inherited from an outer agent.
    """
    named, calling = _known(agent), _known(client)
    if calling and {named, calling} <= _SHARE_A_FILE:
        return calling
    return named or _slug(agent) or calling or environment.agent_host() or _slug(client) or "agent"


def _known(name: str | None) -> str | None:
    words = _slug(name).split("-")
    return next((host for host in environment.HOSTS if host in words), None)


def _slug(name: str | None) -> str:
    return re.sub(r"[^a-z0-9]+", "-", (name or "").lower())[:32].strip("-")


class _Seat:
    """One clone's board. It serves one request at a time; other clones' boards do not wait."""

    def __init__(self, _common_dir: str) -> None:
        self.turn = Lock()
        self.boards: dict[str, Board] = {}


class Sessions:
    def __init__(
        self, folder: str, *, scope: str | None, pilot: str | None, actor: str | None
    ) -> None:
        self._folder = os.path.abspath(folder)
        self._settings = {"scope": scope, "pilot": environment.pilot_path(pilot), "actor": actor}
        self._seat = lru_cache(_WARM_BOARDS)(_Seat)

    @contextmanager
    def open(self, cwd: str | None, host: str, *, status: bool) -> Iterator[Session]:
        folder = os.path.join(self._folder, os.path.expanduser(cwd)) if cwd else self._folder
        repository = Repository(folder, status=status)
        seat = self._seat(repository.location.common_dir)
        if not seat.turn.acquire(blocking=False):
            seat.turn.acquire()
            # The request before this one may have written since git was asked.
            repository.forget_tips()
        try:
            session = environment.open_session(
                repository, host=host, boards=seat.boards, **self._settings
            )
            session.git_log.lock_wait = _LOCK_SECONDS
            yield session
        finally:
            seat.turn.release()
