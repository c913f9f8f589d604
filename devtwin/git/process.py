"""Runs the git program."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, NamedTuple

from devtwin import posix
from devtwin.model.errors import Code, DevtwinError

TIMED_OUT = 124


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
        self._process: subprocess.Popen[bytes] | None = None
        self._interactive = interactive
        # Messages are parsed, so they must be English; and a query must neither touch the
        # user's index nor make a partial clone reach for the network.
        settings = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        if not interactive:
            settings["GIT_TERMINAL_PROMPT"] = "0"
        if {"fetch", "push"} & set(args):
            del settings["GIT_NO_LAZY_FETCH"]
        try:
            self._process = subprocess.Popen(
                ["git", *args],
                cwd=cwd,
                env={**os.environ, **settings, **(env or {})},
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # In a session of its own git outlives a kill of ours, and so leaves no lock.
                start_new_session=not interactive,
            )
        except FileNotFoundError:
            raise DevtwinError(Code.GIT_FAILED, "git is not on PATH; install it") from None

    def wait(self, timeout: float | None = None) -> Outcome:
        if self._outcome is None:
            assert self._process
            try:
                out, err = self._process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                self._stop()
                self._outcome = Outcome(TIMED_OUT, "", "no answer in time")
            else:
                self._outcome = Outcome(
                    self._process.returncode,
                    out.decode(errors="surrogateescape"),
                    err.decode(errors="replace"),
                )
        return self._outcome

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            # SIGTERM lets git remove its lock files. Leaving the block closes the pipes.
            with process, suppress(OSError):
                posix.stop_process(process.pid, group=not self._interactive)
                try:
                    process.wait(2)
                except subprocess.TimeoutExpired:
                    posix.stop_process(process.pid, group=not self._interactive, force=True)

    def __del__(self) -> None:
        if self._outcome is None:
            self._stop()
