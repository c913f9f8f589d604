"""Runs the git program."""

import os
from collections.abc import Mapping
from typing import IO, NamedTuple

from devtwin.git.child import Child
from devtwin.model.errors import Code, DevtwinError

TIMED_OUT = 124
#: All that a usual command runs. None of them could ask anything on the terminal.
_SILENT = {"status", "rev-parse", "for-each-ref", "config", "update-ref"}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def checked(self) -> str:
        if self.status:
            raise DevtwinError(Code.GIT_FAILED, f"git failed: {self.err.strip()}")
        return self.out


class GitProcess:
    """A git command that is already running, so that several can run side by side."""

    def __init__(
        self,
        cwd: str,
        *args: str,
        interactive: bool = False,
        env: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
    ) -> None:
        self._outcome: Outcome | None = None
        # Messages are parsed, so they must be English; and a query must neither touch the
        # user's index nor make a partial clone reach for the network.
        settings = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        if not interactive:
            settings["GIT_TERMINAL_PROMPT"] = "0"
        if {"fetch", "push"} & set(args):
            del settings["GIT_NO_LAZY_FETCH"]
        subcommand = args[2] if args[0] == "-c" else args[0]
        try:
            self._child = Child(
                ["git", "-C", cwd, *args],
                {**os.environ, **settings, **(env or {})},
                stdin.fileno() if stdin else None,
                # In a group of its own git outlives a kill of ours, and so leaves no lock.
                own_group=not interactive,
                no_terminal=not (interactive or subcommand in _SILENT),
            )
        except FileNotFoundError:
            raise DevtwinError(Code.GIT_FAILED, "git is not on PATH; install it") from None

    def wait(self, timeout: float | None = None) -> Outcome:
        if self._outcome is None:
            if (status := self._child.wait(timeout)) is None:
                self._child.stop()
                self._outcome = Outcome(TIMED_OUT, "", "no answer in time")
            else:
                out, err = self._child.printed.values()
                self._outcome = Outcome(
                    status, out.decode(errors="surrogateescape"), err.decode(errors="replace")
                )
        return self._outcome
