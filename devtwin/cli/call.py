"""One run of a command: its session, its two forms of output, and what becomes of an error."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, TextIO, TypeVar

from devtwin.git.repository import Repository
from devtwin.model.errors import BadLineError, Code, DevtwinError, explained, invalid
from devtwin.model.remedy import Remedy
from devtwin.model.text import decoded
from devtwin.render.style import Style, error_text, styled

if TYPE_CHECKING:
    from devtwin.verbs.session import Session

T = TypeVar("T")
#: Commands that may change something other than the board.
_CHANGE_THINGS = {"init", "deinit", "sync", "offer", "setup", "scope add", "profile set"}


class UsageError(Exception):
    """The command line does not say what to do."""


class Call:
    def __init__(self, early: Repository | None, *, as_json: bool) -> None:
        self._early = early
        self.as_json = as_json
        self.command = ""
        self.cwd: str | None = None
        self.scope: str | None = None
        self.pilot: str | None = None
        self.actor: str | None = None
        self.status = 0
        self.width = terminal_width()

    @cached_property
    def repository(self) -> Repository:
        cwd = self.cwd or os.curdir
        if self._early and self._early.cwd == os.path.realpath(cwd):
            return self._early
        return Repository(cwd)

    @cached_property
    def session(self) -> "Session":
        from devtwin.environment import open_session

        session = open_session(
            self.repository, scope=self.scope, pilot=self.pilot, actor=self.actor
        )
        session.interactive = os.isatty(0)
        return session

    def path(self, typed: str) -> str:
        """A path as typed, where `--cwd` counts as the current folder."""
        return os.path.join(self.cwd or "", typed)

    def read_text(self, typed: str, most_bytes: int) -> str:
        """A UTF-8 file, or with `-` standard input."""
        name = "standard input" if typed == "-" else typed
        try:
            with open(0 if typed == "-" else self.path(typed), "rb", closefd=typed != "-") as file:
                data = file.read(most_bytes + 1)
        except OSError as error:
            raise invalid(f"{name} cannot be read: {error.strerror}") from None
        if len(data) > most_bytes:
            raise DevtwinError(Code.TOO_LARGE, f"{name} is over {most_bytes:,} bytes; split it")
        try:
            return decoded(data)
        except BadLineError as error:
            raise error.at(f"{name}, line {error.line}") from None

    def show(self, result: T, render: Callable[[T], str]) -> None:
        """Print the result. In a command that only reads, it is out when this returns."""
        try:
            self._print(result, render)
        except OSError as error:
            has_written = "session" in vars(self) and self.session.board.has_written
            if self.command not in _CHANGE_THINGS and not has_written:
                raise
            # Told that it failed, the caller would make the same write again.
            with suppress(OSError):
                print(f"devtwin: done, but cannot print that: {error.strerror}", file=sys.stderr)

    def _print(self, result: T, render: Callable[[T], str]) -> None:
        if self.as_json:
            from devtwin.model.plain import plain

            print_json({"ok": True, "command": self.command, "result": plain(result)})
        else:
            with style_of(sys.stdout):
                print_text(render(result), sys.stdout)

    def fail(self, cause: Exception) -> int:
        """Report it, and give the exit status."""
        error = explained(cause)
        if error.code == Code.INTERNAL and os.environ.get("DEVTWIN_DEBUG"):
            raise cause
        # A remedy must work when pasted where the failed command was typed.
        remedy = error.remedy
        if isinstance(remedy, Remedy) and not remedy.arguments.keys() & {"repo", "help"}:
            given = {"cwd": self.cwd or None, "scope": self.scope or None, "as": self.actor or None}
            error.remedy = error.details["remedy"] = remedy.with_arguments(**given)
        self.report(error)
        return 1

    def report(self, error: DevtwinError) -> None:
        with suppress(OSError):
            if self.as_json:
                failure = {"code": error.code, "message": error.message, "details": error.details}
                print_json({"ok": False, "command": self.command, "error": failure})
            else:
                with style_of(sys.stderr):
                    print_text(error_text(error), sys.stderr)


def print_json(data: object) -> None:
    # As ASCII, it holds no control character and reads the same in every locale.
    print(json.dumps(data, separators=(",", ":")), flush=True)


def terminal_width() -> int | None:
    if not os.isatty(1):
        return None
    columns = os.environ.get("COLUMNS", "")
    return (int(columns) if columns.isdecimal() else os.get_terminal_size(1).columns) or None


def style_of(stream: TextIO) -> AbstractContextManager[None]:
    """What is rendered within it suits that stream."""
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return styled(Style(colour=is_wanted and stream.isatty()))


def print_text(text: str, stream: TextIO) -> None:
    if text:
        print(text, file=stream, flush=True)
