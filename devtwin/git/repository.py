"""A repository as seen from one folder: where it is, its config and devtwin's refs."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from devtwin.git.process import GitProcess, Outcome
from devtwin.model.errors import Code, DevtwinError, damaged
from devtwin.model.text import is_off

LOG_REF = "refs/devtwin/log"
TRACKING_PREFIX = "refs/devtwin-remotes/"

_WHERE = "--show-object-format --path-format=absolute --git-common-dir --git-dir --show-toplevel"
_REFS = (
    "for-each-ref",
    "--format=%(objecttype) %(objectname) %(refname)",
    LOG_REF,
    TRACKING_PREFIX,
)
_BRANCHES = (
    "for-each-ref",
    "--format=%(objectname) %(refname) %(symref)",
    "refs/heads",
    "refs/remotes",
    "refs/stash",
)
_STATUS = "status --porcelain=v2 --branch --no-ahead-behind --no-renames -uall -z"


class Location(NamedTuple):
    object_format: str
    common_dir: str
    git_dir: str
    root: str


class Status(NamedTuple):
    head: str | None
    branch: str | None
    #: Paths with uncommitted changes, untracked ones included.
    dirty: frozenset[str]


class Repository:
    """Starts its queries at once, so git works while Python is still importing."""

    def __init__(
        self,
        cwd: str | os.PathLike[str],
        *,
        status: bool = False,
        branches: bool = False,
        location: Location | None = None,
    ) -> None:
        """A server that stays in one worktree knows its `location` from the start."""
        self.cwd = os.path.realpath(cwd)
        if not os.path.isdir(self.cwd):
            raise DevtwinError(Code.NOT_A_REPOSITORY, f"{cwd} is not a folder; check --cwd")
        self._status = self.start(*_STATUS.split()) if status else None
        if location:
            self.location = location
        else:
            self._location = self.start("rev-parse", *_WHERE.split())
        self._refs: GitProcess | None = self.start(*_REFS)
        self._config = self.start("config", "--list", "-z")
        # Whoever judges the worktree also asks which work has reached it.
        self._branches = self.start(*_BRANCHES) if status or branches else None

    def start(
        self, *args: str, interactive: bool = False, env: Mapping[str, str] | None = None
    ) -> GitProcess:
        return GitProcess(self.cwd, *args, interactive=interactive, env=env)

    def end_queries(self) -> None:
        """Free the pipes of the early queries. A server cannot wait for the garbage collector."""
        self._status = self._refs = self._branches = None
        self._config.wait()

    def run(self, *args: str) -> Outcome:
        return self.start(*args).wait()

    @cached_property
    def location(self) -> Location:
        outcome = self._location.wait()
        if outcome.status:
            self.end_queries()
        if "not a git repository" in outcome.err or "must be run in a work tree" in outcome.err:
            raise DevtwinError(
                Code.NOT_A_REPOSITORY,
                f"{self.cwd} is not inside a git worktree",
                remedy="git init && devtwin init",
            )
        return Location(*outcome.checked().removesuffix("\n").split("\n", 3))

    @property
    def root(self) -> str:
        return self.location.root

    @property
    def folder(self) -> str:
        """The current folder relative to the root; empty at the root."""
        return self.relative(self.cwd) or ""

    def relative(self, path: str) -> str | None:
        """A path typed in the current folder, relative to the root; None if it leads outside."""
        real = os.path.realpath(os.path.join(self.cwd, path))
        inside = os.path.relpath(real, self.root)
        if inside.split("/")[0] == "..":
            return None
        return "" if inside == "." else inside

    def local_file(self, *names: str) -> str:
        """A path for this clone's own state, which all its worktrees share."""
        return os.path.join(self.location.common_dir, "devtwin", *names)

    @cached_property
    def config(self) -> dict[str, list[str]]:
        """Every setting, by git's spelling of its key: section and name in lower case."""
        settings: dict[str, list[str]] = {}
        for item in self._config.wait().checked().split("\0")[:-1]:
            key, has_value, value = item.partition("\n")
            settings.setdefault(key, []).append(value if has_value else "true")
        return settings

    def setting(self, key: str) -> str | None:
        return self.config.get(key, [""])[-1] or None

    def is_on(self, key: str, *, default: bool = False) -> bool:
        return not is_off(value) if (value := self.setting(key)) else default

    @property
    def clone_filters(self) -> list[str]:
        """What a partial clone leaves out of a plain fetch, such as `blob:none`."""
        return [
            each[-1] for key, each in self.config.items() if key.endswith(".partialclonefilter")
        ]

    def configure(self, *args: str) -> None:
        """Change this repository's own config with the arguments of `git config`."""
        outcome = self.run("config", "--local", *args)
        if outcome.status != 5:  # There was nothing to unset.
            outcome.checked()
        self._config = self.start("config", "--list", "-z")
        self.__dict__.pop("config", None)

    def tips(self) -> dict[str, str]:
        """The commit of the local log and of each fetched one, by ref name."""
        query, self._refs = self._refs or self.start(*_REFS), None
        outcome = query.wait()
        if "missing object" in outcome.err or "broken ref" in outcome.err:
            raise damaged(outcome.err.strip().removeprefix("fatal: ").removeprefix("warning: "))
        refs = (line.split(" ", 2) for line in outcome.checked().splitlines())
        return {name: tip for kind, tip, name in refs if kind == "commit" and name.endswith("/log")}

    def forget_tips(self) -> None:
        """Drop the answer to the query that was started early, which may be old by now."""
        self._refs = None

    def ask_for_branches(self) -> GitProcess:
        query, self._branches = self._branches or self.start(*_BRANCHES), None
        return query

    def status(self) -> Status:
        query, self._status = self._status or self.start(*_STATUS.split()), None
        headers, dirty = {}, set()
        for item in query.wait().checked().split("\0")[:-1]:
            if item[0] == "#":
                _, name, value = item.split(" ", 2)
                headers[name] = value
            else:
                fields_before_path = {"1": 8, "u": 10}.get(item[0], 1)
                dirty.add(item.split(" ", fields_before_path)[-1].rstrip("/"))
        head, branch = headers["branch.oid"], headers["branch.head"]
        return Status(
            None if head == "(initial)" else head,
            None if branch == "(detached)" else branch,
            frozenset(dirty),
        )

    def commit_of(self, revision: str) -> str | None:
        name = revision.replace("\0", "") + "^{commit}"
        return self.run("rev-parse", "-q", "--verify", "--end-of-options", name).out.strip() or None
