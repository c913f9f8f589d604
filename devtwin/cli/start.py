"""The first thing to run. It sets git to work before anything heavy is imported."""

import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from devtwin.model.errors import DevtwinError

if TYPE_CHECKING:
    from devtwin.git.repository import Repository

_LOOK_AT_THE_WORKTREE = {"brief", "check", "context", "handoff", "record", "search", "why", "claim"}
_LOOK_AT_BRANCHES = {"task", "ask", "answer"}
_NEED_NO_REPOSITORY = {"--help", "-h", "--version", "--complete", "completion", "profile"}
# They would never wait for the early queries, which would linger as zombies.
_SERVERS = {"mcp", "web"}


def run(args: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Git runs in other folders than this one, where a relative path would mean something else.
    for name in {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} & os.environ.keys():
        os.environ[name] = os.path.abspath(os.environ[name])
    if sys.stdout is None:
        # Printing would then seem to succeed, and a brief would count as delivered.
        print("error: standard output is closed; send it to /dev/null instead", file=sys.stderr)
        return 0 if args[:1] == ["brief"] else 1
    if args[:1] == ["brief"] and _ran_as_hook(args[1:]):
        return 0
    repository = _early_repository(args)
    from devtwin.cli.app import dispatch

    status = dispatch(args, repository)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    return status


def _ran_as_hook(options: list[str]) -> bool:
    """A hook goes around the commands, which are slow to load and exit with 2 on a mistake."""
    from devtwin.hooks.standard_input import waiting_session_start

    if not (options or waiting_session_start()):
        return False
    from devtwin.hooks.run import ran_as_hook

    return ran_as_hook(options)


def _option_value(args: list[str], name: str) -> str | None:
    """An option's value, without the parser."""
    for place, word in enumerate(args):
        if word == name and args[place + 1 :]:
            return args[place + 1]
        if word.startswith(name + "="):
            return word[len(name) + 1 :]
    return None


def _early_repository(args: list[str]) -> "Repository | None":
    from devtwin.git.repository import Repository

    if not args or args[0] in _SERVERS or not _NEED_NO_REPOSITORY.isdisjoint(args):
        return None
    with suppress(DevtwinError, OSError):
        cwd = _option_value(args, "--cwd") or os.curdir
        status = not _LOOK_AT_THE_WORKTREE.isdisjoint(args[:2])
        return Repository(cwd, status=status, branches=args[0] in _LOOK_AT_BRANCHES)
    return None
