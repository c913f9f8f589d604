"""A board, served for one person: where each request gets its session."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Literal

from devtwin import environment
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import Project
from devtwin.store.board import Board
from devtwin.verbs.finding.activity import Timeline
from devtwin.verbs.inbox import StaleGroups
from devtwin.verbs.session import Session
from devtwin.web.change_token import ChangeToken
from devtwin.web.names import Names
from devtwin.web.replies import Replies

#: A Board serves one request at a time. With one for each of these, no page waits for a write
#: that waits for the lock, and neither waits for the network.
Lane = Literal["read", "write", "sync"]


class Site:
    """One project's pages. What it remembers of the board is for the `read` lane only."""

    def __init__(self, session: Session, *, actor: str | None) -> None:
        repository = session.git
        # The one at the browser is a person, even if an agent's shell started the server.
        self._actor = environment.current_actor(repository, actor, as_person=True)
        self.identity = self._actor.name
        #: Starts every path. A cookie would also go to every other port of this machine.
        self.key = secrets.token_urlsafe(18)
        self.change_token = ChangeToken(repository)
        self.replies = Replies()
        self.names = Names(self.identity)
        self.names.learn(card.author for card in session.state.open_tasks)
        #: In text, a higher number than this is no task.
        self.highest_num = session.state.highest_num
        self._location, self._pilot = repository.location, session.pilot
        self._lanes: dict[Lane, tuple[threading.Lock, dict[str, Board]]] = {
            "read": (threading.Lock(), {repository.location.common_dir: session.board}),
            "write": (threading.Lock(), {}),
            "sync": (threading.Lock(), {}),
        }
        self._others: dict[str, Site] = {}
        self._serve(session.project, f"/{self.key}")

    def _serve(self, project: Project, root: str) -> None:
        self.project, self.root, self._scope = project.id, root, project.scope
        self._folder = os.path.join(self._location.root, project.path)
        self.timeline = Timeline()
        self.stale_groups = StaleGroups()
        #: What the last page that counted found in the inbox, by when that was.
        self.inbox_totals: dict[str, int] = {}

    def other(self, project_id: str) -> "Site":
        """The pages of another project of the same repository and scope."""
        if project_id not in self._others:
            with self.session("read") as session:
                projects = {each.id: each for each in session.projects_at("")}
            if project_id not in projects:
                raise DevtwinError(Code.NOT_FOUND, f"there is no project {project_id[:60]!r}")
            site = copy(self)
            site._serve(projects[project_id], f"/{self.key}/in/{project_id}")
            self._others[project_id] = site
        return self._others[project_id]

    @contextmanager
    def session(self, lane: Lane, *, worktree: bool = False) -> Iterator[Session]:
        """With `worktree`, git starts at once on the status that the request will need."""
        lock, boards = self._lanes[lane]
        with lock:
            repository = Repository(self._folder, status=worktree, location=self._location)
            try:
                yield environment.open_session(
                    repository,
                    scope=self._scope,
                    pilot=self._pilot,
                    actor=self._actor,
                    boards=boards,
                )
            finally:
                repository.end_queries()
