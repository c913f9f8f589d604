"""What every command shares: its common options, its session and its two forms of output."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from devtwin.cli.terminal import print_text, style_of, terminal_width
from devtwin.git.repository import Repository
from devtwin.model.errors import BadLineError, Code, DevtwinError, invalid
from devtwin.model.text import decoded

if TYPE_CHECKING:
    from devtwin.verbs.session import Session

T = TypeVar("T")
Callback = Callable[..., None]
#: Commands that may change something other than the board.
_CHANGE_THINGS = {"init", "deinit", "sync", "offer", "setup", "scope add", "profile set"}


class Call:
    """One run of a command."""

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


def print_json(data: object) -> None:
    # As ASCII, it holds no control character and reads the same in every locale.
    print(json.dumps(data, separators=(",", ":")), flush=True)


def _epilog(examples: tuple[str, ...]) -> str:
    return "\b\nExample:\n" + "\n".join(f"  devtwin {example}" for example in examples)


def group(name: str, summary: str, *examples: str) -> click.Group:
    return click.Group(name, help=summary, epilog=_epilog(examples))


def command(
    name: str, *examples: str, within: click.Group | None = None
) -> Callable[[Callback], click.Command]:
    """The function gets a Call, then its own options. Its docstring is the help."""

    def decorate(function: Callback) -> click.Command:
        @wraps(function)
        def callback(**options: Any) -> None:
            context = click.get_current_context()
            call: Call = context.obj
            call.command = context.command_path.removeprefix("devtwin ")
            call.cwd, call.scope, call.pilot, call.actor, call.as_json = (
                options.pop(option.name or "") for option in COMMON_OPTIONS
            )
            function(call, **options)

        made = click.command(name, epilog=_epilog(examples))(callback)
        made.params += COMMON_OPTIONS
        if within:
            within.add_command(made)
        return made

    return decorate


COMMON_OPTIONS = [
    click.Option(["--cwd"], metavar="DIR", help="Act as if run in this folder."),
    click.Option(["--scope"], metavar="S", help="The scope [DEVTWIN_SCOPE]."),
    click.Option(["--pilot"], metavar="FILE", help="Your personal settings [DEVTWIN_PILOT]."),
    click.Option(["--as", "actor"], metavar="ACTOR", help="Who is acting [DEVTWIN_ACTOR]."),
    click.Option(["--json", "as_json"], is_flag=True, help="Print one line of JSON."),
]
