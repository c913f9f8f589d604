"""A session for each request, over boards that stay in memory between requests."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from threading import Lock
from typing import NamedTuple

from devtwin import environment
from devtwin.agents.overview import Overview, overview
from devtwin.agents.surroundings import asks_for_devtwin, boards_below
from devtwin.git.checkout import checkout_of
from devtwin.git.repository import Location, Repository
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.project import is_within
from devtwin.store.board import Board
from devtwin.sync.remote import has_joined
from devtwin.verbs.joining import join
from devtwin.verbs.session import Session

# Both read `.mcp.json`, so either may start a server that was registered for the other.
_SHARE_A_FILE = {"claude", "copilot"}
_WARM_BOARDS = 8
# Codex gives up on a call after a minute. A write that landed after that would be made twice.
_LOCK_SECONDS = 45


class Caller(NamedTuple):
    """What a request tells of who made it."""

    host: str
    session: str | None = None
    #: The folders that the client says it works in.
    roots: Sequence[str] = ()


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


class _Clone:
    """One clone's board. It serves one request at a time; other clones' boards do not wait."""

    def __init__(self, _common_dir: str) -> None:
        self.lock = Lock()
        self.boards: dict[str, Board] = {}


class Sessions:
    def __init__(
        self, folder: str | None, *, scope: str | None, pilot: str | None, actor: str | None
    ) -> None:
        """A `folder` is kept to. Without one the server starts here, and follows its client."""
        self.follows_roots = folder is None
        self._folder = os.path.realpath(folder or os.curdir)
        self._open = partial(
            environment.open_session, scope=scope, pilot=environment.pilot_path(pilot), actor=actor
        )
        self._clone = lru_cache(_WARM_BOARDS)(_Clone)
        self._locations: dict[str, Location] = {}

    def _folder_of(self, cwd: str | None, roots: Sequence[str]) -> str:
        cwd = os.path.expanduser(cwd or "")
        return cwd if os.path.isabs(cwd) else os.path.join(self._folder_among(roots), cwd)

    def _folder_among(self, roots: Sequence[str]) -> str:
        """The server's own folder, unless the client has left that for another."""
        own, real = checkout_of(self._folder), list(map(os.path.realpath, roots))
        found = {root: checkout_of(root) for root in real}
        if not real or self._folder in real:
            return self._folder
        above = (root for root, each in found.items() if not each)
        if own and (own in found.values() or any(is_within(own.root, root) for root in above)):
            return self._folder
        worktrees = {each: root for root, each in found.items() if each}
        siblings = [each for each in worktrees if own and each.common_dir == own.common_dir]
        if own and len(siblings) == 1:
            below = os.path.relpath(self._folder, own.root)
            return os.path.normpath(os.path.join(siblings[0].root, below))
        first, *more = worktrees.values() or real
        if more:
            raise invalid(
                f"this client works in {', '.join([first, *more])}; pass cwd to say which"
            )
        return first

    def boards_below(self, cwd: str | None, caller: Caller) -> Overview | None:
        """If the folder is one of repositories."""
        folder = os.path.realpath(self._folder_of(cwd, caller.roots))
        if (checkout := checkout_of(folder)) and (
            checkout.may_have_a_board() or asks_for_devtwin(checkout.root)
        ):
            return None
        opened = partial(self._open, host=caller.host)
        found = overview(folder, boards_below(folder), opened)
        return found if found.total else None

    def _repository(self, folder: str, status: bool) -> Repository:
        """Git is asked again where it is only if the folder's `.git` now leads elsewhere."""
        real = os.path.realpath(folder)
        checkout, known = checkout_of(real), self._locations.get(real)
        is_same = known and checkout == (known.root, known.git_dir, known.common_dir)
        repository = Repository(folder, status=status, location=known if is_same else None)
        self._locations[real] = repository.location
        return repository

    @contextmanager
    def open(self, cwd: str | None, caller: Caller, *, status: bool) -> Iterator[Session]:
        repository = self._repository(self._folder_of(cwd, caller.roots), status)
        clone = self._clone(repository.location.common_dir)
        if not clone.lock.acquire(blocking=False):
            clone.lock.acquire()
            # The request before this one may have written since git was asked.
            repository.forget_tips()
        try:
            session = self._open(
                repository, host=caller.host, session=caller.session, boards=clone.boards
            )
            session.git_log.lock_wait = _LOCK_SECONDS
            is_settled = session.state.projects and has_joined(repository)
            if not is_settled and asks_for_devtwin(repository.root):
                if (joined := join(session)).problem and not session.state.projects:
                    raise DevtwinError(Code.SYNC_FAILED, joined.problem, remedy=joined.remedy)
            yield session
        finally:
            repository.end_queries()
            clone.lock.release()
