"""`devtwin brief` as a hook. Hosts read a failure as an order to block, so nothing here fails."""

import getopt
import os
import sys
from contextlib import suppress

from devtwin.agents.setup.hosts import HOSTS
from devtwin.git.repository import Repository
from devtwin.hooks import OUTSIDE_A_PROJECT, hooks_are_off
from devtwin.hooks.event import HookCall, Request
from devtwin.hooks.standard_input import IDLE_SECONDS, Payload, peek_at_payload, read_payload
from devtwin.model.errors import Code, DevtwinError, explained
from devtwin.model.remedy import Remedy
from devtwin.render.errors import error_text

_HOOK_OPTIONS = ("--hook", "--stop", "--after-tool")
_OPTIONS = "hook= stop after-tool user peek json since= for= task= path= cwd= scope= pilot= as="


def ran_as_hook(args: list[str]) -> bool:
    """Takes the arguments of `brief`. False if this is an ordinary call, and nothing was done."""
    if "--help" in args or "-h" in args:
        return False
    named = any(
        word.partition("=")[0] in _HOOK_OPTIONS and before != "--for"
        for before, word in zip(["", *args], args, strict=False)
    )
    payload = read_payload() if named else _waiting_session_start(args)
    if not named and payload is None:
        return False
    try:
        if not hooks_are_off():
            _run(args, payload, named)
    except Exception as failure:
        if (error := explained(failure)).code not in OUTSIDE_A_PROJECT:
            with suppress(OSError):
                if error is not failure and os.environ.get("DEVTWIN_DEBUG"):
                    sys.excepthook(type(failure), failure, failure.__traceback__)
                os.write(2, f"devtwin: {error_text(error)}\n".encode())
    return True


def _waiting_session_start(args: list[str]) -> Payload | None:
    """Plain `devtwin brief` is a hook only if a host's payload shows that it is."""
    if "--json" in args:
        return None
    # Hosts set this variable for their hooks, and not in an agent's shell.
    payload = peek_at_payload(IDLE_SECONDS if "CLAUDE_PROJECT_DIR" in os.environ else 0) or {}
    return payload if payload.get("hook_event_name") in ("SessionStart", "sessionStart") else None


def _run(args: list[str], payload: Payload | None, named: bool) -> None:
    request = _request(args, payload or {}, named)
    event, options = request.event, request.options
    cwd = options.get("--cwd") or event.cwd
    # Each hook gives up as early as it can, then sets git to work before its own imports.
    if "--stop" in options:
        if payload is None:
            raise _usage("no JSON object came on standard input, so this may be a second try")
        if not (event.is_second_try or event.cannot_carry_on):
            repository = Repository(cwd, status=True)
            from devtwin.hooks.answers import stop

            stop(request, repository)
    elif "--after-tool" in options:
        from devtwin.hooks.tools import touched

        if (files := touched(event.payload, cwd)).paths:
            repository = Repository(cwd)
            from devtwin.hooks.answers import after_tool

            after_tool(request, repository, files)
    else:
        repository = Repository(cwd, status=True)
        from devtwin.hooks.answers import start

        start(request, repository)


def _request(args: list[str], payload: Payload, named: bool) -> Request:
    try:
        pairs, rest = getopt.gnu_getopt(args, "", _OPTIONS.split())
    except getopt.GetoptError as error:
        raise _usage(error.msg) from None
    options = dict(pairs)
    host = options.get("--hook", "claude" if named else None)
    if rest:
        raise _usage(f"unexpected argument {rest[0]!r}")
    if host is not None and host not in HOSTS:
        raise _usage(f"--hook takes one of {', '.join(HOSTS)}, not {host!r}")
    if "--stop" in options and "--after-tool" in options:
        raise _usage("give --stop or --after-tool, not both")
    paths = [value for name, value in pairs if name == "--path"]
    registration = (host or "plain") + " --user" * ("--user" in options)
    return Request(HookCall(payload, host), options, paths, registration)


def _usage(message: str) -> DevtwinError:
    return DevtwinError(Code.USAGE, message, remedy=Remedy("brief", help=True))
