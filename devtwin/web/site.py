"""One project, served for one person: where each request gets its session."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from devtwin import environment
from devtwin.git.repository import Repository
from devtwin.store.board import Board
from devtwin.verbs.records.overview import KnownFreshness
from devtwin.verbs.session import Session
from devtwin.web.change_token import Pulse

#: A Board serves one request at a time. With one for each of these, no page waits for a write
#: that waits for the lock, and neither waits for the network.
Lane = Literal["read", "write", "sync"]


class Site:
    def __init__(self, session: Session, *, actor: str | None) -> None:
        project, repository = session.project, session.git
        self.project = project.id
        # The one at the browser is a person, even if an agent's shell started the server.
        named = environment.setting(actor, "DEVTWIN_ACTOR")
        self.identity = named or environment.person(repository)
        #: Starts every path. A cookie would also go to every other port of this machine.
        self.key = secrets.token_urlsafe(18)
        self.pulse = Pulse(repository)
        #: Only for use within a session of the `read` lane.
        self.freshness = KnownFreshness()
        #: The number of stale records at the last pulse that a page was made for.
        self.stale_at: dict[str, int] = {}
        self._folder = os.path.join(repository.root, project.path)
        self._scope, self._pilot = project.scope, session.pilot
        self._lanes: dict[Lane, tuple[threading.Lock, dict[str, Board]]] = {
            "read": (threading.Lock(), {repository.location.common_dir: session.board}),
            "write": (threading.Lock(), {}),
            "sync": (threading.Lock(), {}),
        }

    @contextmanager
    def session(self, lane: Lane, *, worktree: bool = False) -> Iterator[Session]:
        """With `worktree`, git starts at once on the status that the request will need."""
        lock, boards = self._lanes[lane]
        with lock:
            yield environment.open_session(
                Repository(self._folder, status=worktree),
                scope=self._scope,
                pilot=self._pilot,
                actor=self.identity,
                boards=boards,
            )
