"""Who is acting, on which board, from where."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from devtwin.briefing.tasks import Tasks
from devtwin.evidence.arrival.branches import Branches
from devtwin.evidence.arrival.cache import ArrivalCache
from devtwin.evidence.arrival.checkout import Checkout
from devtwin.git.repository import Repository, Status
from devtwin.git.worktree import Worktree
from devtwin.model import ids, times
from devtwin.model.actor import Actor
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.project import DEFAULT_SCOPE, Project, is_within
from devtwin.model.record import Record
from devtwin.model.vocabulary import STALE
from devtwin.store import worktrees
from devtwin.store.board import Board
from devtwin.store.clone_log import CloneLog
from devtwin.store.git_log import GitLog
from devtwin.store.log import FROM_GIT, Gate, Log
from devtwin.store.state import State
from devtwin.verbs import binding

if TYPE_CHECKING:
    from devtwin.evidence.arrival.task_branches import Merges
    from devtwin.evidence.arrival.versions import Versions
    from devtwin.evidence.check import Checker
    from devtwin.evidence.cite import Citer
    from devtwin.evidence.ties import Moves
    from devtwin.store.draft import Draft


class Session:
    """Looks at the worktree once. A server makes one for each request, over one Board."""

    #: Whether a project can be a mere name, with no folder bound to it.
    free_projects = False

    def __init__(
        self,
        log: Log | Board,
        identity: str | Actor,
        *,
        scope: str | None = None,
        pilot: str | None = None,
        clock: Callable[[], datetime] = times.now,
    ) -> None:
        self.board = log if isinstance(log, Board) else Board(log)
        self.log = self.board.log
        self.repository = self.log.git.repository if isinstance(self.log, CloneLog) else None
        self.actor = identity if isinstance(identity, Actor) else Actor.named(identity)
        self.scope, self.pilot, self.clock = scope, pilot, clock
        #: Whether git may ask for a password on the terminal.
        self.interactive = False
        self._draft: Draft | None = None
        self._checkout: Checkout | None = None

    @property
    def identity(self) -> str:
        return self.actor.name

    @property
    def is_agent(self) -> bool:
        """An agent can propose and observe, but cannot confirm or end another's work."""
        return self.actor.is_agent

    @property
    def state(self) -> State:
        """The board as it is in this checkout, with the write under way if there is one."""
        stored = self._draft.state if self._draft else self.board.state
        if self.repository is None or not (stored.variants_checksum or stored.limited_records):
            return stored
        if self._checkout is None or self._checkout.stored is not stored:
            self._checkout = Checkout(stored, lambda: self._arrivals, self._matches)
        return self._checkout

    @cached_property
    def _arrivals(self) -> ArrivalCache:
        branches = self.branches  # Its query runs while git looks at the worktree.
        assert self.worktree
        return ArrivalCache(self.git.location.git_dir, self.worktree, branches, self.seconds)

    def _matches(self, record: Record) -> bool:
        verdicts = self.checker_of(record).verdicts(record)
        return not any(verdict.label in STALE for verdict in verdicts)

    @property
    def seconds(self) -> int:
        return int(self.clock().timestamp())

    @cached_property
    def branches(self) -> Branches:
        return Branches(self.git)

    @property
    def versions(self) -> "Versions":
        return self._arrivals.versions

    @property
    def draft(self) -> "Draft":
        assert self._draft, "only a write has a draft"
        return self._draft

    @contextmanager
    def write(
        self,
        *,
        via: str | None = None,
        gate: Gate | None = None,
        dry_run: bool = False,
        in_a_project: bool = True,
    ) -> Iterator["Draft"]:
        """All that the block adds is one commit, or nothing if it raises.

        A block inside another joins that commit, and on an error takes back only its own part.
        """
        if self._draft:
            if gate:
                raise invalid("a write that the remote decides cannot be part of another write")
            with self._draft.savepoint(keep=not dry_run):
                yield self._draft
            return
        if in_a_project:
            # A repository with no board is refused before any file is made in it.
            _ = self.project
        if self.repository and self.board.state.highest_num and not dry_run and via != FROM_GIT:
            from devtwin.verbs.arrivals import log_for_tasks

            log_for_tasks(self)
        now = times.stamp(self.clock())
        with self.board.write(
            self.identity, now, via=via, gate=gate, dry_run=dry_run, scope=self._stated_scope()
        ) as draft:
            self._draft = draft
            try:
                yield draft
                if self.repository and draft.events and not (dry_run or gate):
                    from devtwin.verbs.arrivals import arrived

                    # Only a write to records can change the answer, so no other is folded for it.
                    if not _has_records(draft):
                        self._draft = None
                    # What it has to add is never a reason for the write itself to fail.
                    with suppress(DevtwinError):
                        draft.add(*arrived(self))
            finally:
                self._draft = None
        if self.repository and not dry_run:
            from devtwin.sync.wiring import mend_hooks

            if not (via or "").startswith("import"):
                from devtwin.verbs.audience import post_audience

                post_audience(self, draft.events)
            # There is now something for the next push to publish.
            mend_hooks(self.repository)

    def _stated_scope(self) -> str | None:
        """Another clone may have bound the same id in another scope, unless the id names ours."""
        known = self.__dict__.get("project")
        with suppress(DevtwinError):
            project = known or binding.nearest(self.state.projects, self.repository, self.scope)
            if project.id.partition(".")[0] != project.scope and project in self.state.projects:
                return project.scope
        return None

    @property
    def git_log(self) -> GitLog:
        if not isinstance(self.log, CloneLog):
            raise DevtwinError(Code.NOT_A_REPOSITORY, "this needs a repository; use Store.open")
        return self.log.git

    @property
    def git(self) -> Repository:
        return self.repository or self.git_log.repository

    @cached_property
    def project(self) -> Project:
        """The project that the current folder belongs to."""
        try:
            return binding.nearest(self.state.projects, self.repository, self.scope)
        except DevtwinError as error:
            if self.free_projects and error.details.get("reason") == binding.NOT_ONBOARDED:
                # Under the id that `init` will give it, so that earlier writes are not stranded.
                name = self.repository and binding.default_id(self.repository, DEFAULT_SCOPE, "")
                return Project.unbound(name or "default")
            raise

    def named_project(self, name: str | None) -> Project:
        if name is None:
            return self.project
        return binding.named(self.state.projects, self.project.scope, name, self.free_projects)

    def projects_at(self, path: str) -> list[Project]:
        """This project, and the others of its scope that lie around a path or below it."""
        own = self.project
        others = (p for p in self.state.projects if p.scope == own.scope and p != own)
        return [own, *(p for p in others if is_within(p.path, path) or is_within(path, p.path))]

    def sees(self, project_id: str) -> bool:
        """Scopes are isolated: what is bound only in another one does not exist here."""
        scopes = {project.scope for project in self.state.projects if project_id in project.ids}
        return not scopes or self.project.scope in scopes

    def tasks(self, project: Project | None = None) -> Tasks:
        return Tasks(
            self.state,
            project or self.project,
            self.clock(),
            self.actor,
            self._is_gone,
            lambda: self.merges,
        )

    @cached_property
    def merges(self) -> "Merges | None":
        from devtwin.evidence.arrival.task_branches import Merges

        if (repository := self.repository) is None:
            return None
        # Only commits are read, so git need not look at the files on disk.
        no_files = Status(None, None, frozenset())
        return Merges(
            self.branches, lambda: Worktree(repository, lambda: self.git_log.objects, no_files)
        )

    @cached_property
    def _is_gone(self) -> Callable[[str], bool]:
        repository = self.repository
        return cache(lambda key: repository is not None and worktrees.is_gone(repository, key))

    @cached_property
    def worktree(self) -> Worktree | None:
        if self.repository is None:
            return None
        return Worktree(self.repository, lambda: self.git_log.objects)

    @cached_property
    def moves(self) -> "Moves":
        from devtwin.evidence.ties import Moves

        root = self.repository.root if self.repository else ""
        return Moves(root, lambda: self.worktree, lambda: self.board.cache("ties"))

    @cached_property
    def _checkers(self) -> "dict[str, Checker]":
        return {}

    def checker(self, project: Project | None = None) -> "Checker":
        from devtwin.evidence.check import Checker

        folder = (project or self.project).path
        if folder not in self._checkers:
            self._checkers[folder] = Checker(self.worktree, folder, self.moves)
        return self._checkers[folder]

    def checker_of(self, record: Record) -> "Checker":
        """That of the record's project, which in a monorepo may not be the nearest."""
        own = (project for project in self.state.projects if record.project in project.ids)
        return self.checker(next(own, None))

    @cached_property
    def citer(self) -> "Citer":
        from devtwin.evidence.cite import Citer

        return Citer(self.checker().files, self.project.path)

    def look_again(self) -> None:
        """Forget what was seen of the worktree."""
        self._checkout = None
        for name, member in vars(Session).items():
            if isinstance(member, cached_property):
                self.__dict__.pop(name, None)


def _has_records(draft: "Draft") -> bool:
    return any(event.id.startswith(ids.RECORD) for event in draft.events)
