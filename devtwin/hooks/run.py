"""`devtwin brief` as a hook. Hosts read a failure as an order to block, so nothing here fails.

A hook runs at every tool call and mostly has nothing to say. So until it knows otherwise it starts
no git, and imports neither the store nor anything that needs attrs.
"""

import os
import sys
from contextlib import suppress

from devtwin.agents.hosts import HOOK_OPTIONS, HOSTS, Hook, hooks_are_off
from devtwin.agents.surroundings import boards_below
from devtwin.git.checkout import Checkout, checkout_of
from devtwin.hooks.event import HookCall
from devtwin.hooks.standard_input import Payload, read_payload, waiting_session_start
from devtwin.model.errors import OUTSIDE_A_PROJECT, Code, DevtwinError, explained
from devtwin.model.remedy import Remedy

_FLAGS = (*HOOK_OPTIONS.values(), "--user", "--peek", "--json")
_VALUED = "--hook --since --for --task --path --cwd --scope --pilot --as".split()


def ran_as_hook(args: list[str]) -> bool:
    """Takes the arguments of `brief`. False if this is an ordinary call, and nothing was done."""
    if "--help" in args or "-h" in args:
        return False
    named = any(
        word.partition("=")[0] in ("--hook", *HOOK_OPTIONS.values()) and before != "--for"
        for before, word in zip(["", *args], args, strict=False)
    )
    payload = read_payload() if named else None if "--json" in args else waiting_session_start()
    if not named and payload is None:
        return False
    try:
        if not hooks_are_off():
            call = _call(args, payload or {}, named)
            if call.hook == Hook.STOP and payload is None:
                raise _usage("no JSON object came on standard input, so this may be a second try")
            if call.is_heard:
                _run(call)
    except Exception as failure:
        if (error := explained(failure)).code not in OUTSIDE_A_PROJECT:
            from devtwin.render.style import error_text

            with suppress(OSError):
                if error is not failure and os.environ.get("DEVTWIN_DEBUG"):
                    sys.excepthook(type(failure), failure, failure.__traceback__)
                os.write(2, f"devtwin: {error_text(error)}\n".encode())
    return True


def _run(call: HookCall) -> None:
    if call.hook in (Hook.TOOL, Hook.PROMPT):
        from devtwin.hooks.working import while_working

        while_working(call)
    elif call.hook == Hook.PERMISSION:
        from devtwin.hooks.permission import permit

        permit(call)
    elif (checkout := checkout_of(call.cwd)) and checkout.may_have_a_board():
        if not (call.hook == Hook.STOP and call.may_stop):
            _answer(call, checkout)
    elif call.hook == Hook.START:
        _start_with_no_board(call, checkout)


def _answer(call: HookCall, checkout: Checkout) -> None:
    from devtwin.git.repository import Repository

    # Git works while the rest is imported.
    repository = Repository(call.cwd, status=True)
    from devtwin.hooks import answers

    by_hook = {Hook.START: answers.start, Hook.STOP: answers.stop, Hook.SUBAGENT: answers.subagent}
    by_hook[call.hook](call, repository, call.memory(checkout))


def _start_with_no_board(call: HookCall, checkout: Checkout | None) -> None:
    """In a fresh clone, or in a folder of repositories."""
    if checkout and call.may_join(checkout.root):
        _answer(call, checkout)
        if call.has_answered or checkout.may_have_a_board():
            return
    if found := boards_below(call.cwd):
        from devtwin.hooks.answers import start_above

        start_above(call, found)


def _call(args: list[str], payload: Payload, named: bool) -> HookCall:
    options: dict[str, list[str]] = {}
    words = iter(args)
    for word in words:
        name, equals, value = word.partition("=")
        if name in _VALUED:
            if (given := value if equals else next(words, None)) is None:
                raise _usage(f"{name} needs a value")
            options.setdefault(name, []).append(given)
        elif word in _FLAGS:
            options[word] = [""]
        else:
            raise _usage(f"unexpected argument {word!r}")
    host = options["--hook"][-1] if "--hook" in options else "claude" if named else None
    if host is not None and host not in HOSTS:
        raise _usage(f"--hook takes one of {', '.join(HOSTS)}, not {host!r}")
    hook, *more = [hook for hook, flag in HOOK_OPTIONS.items() if flag in options] or [Hook.START]
    if more:
        raise _usage(f"give {HOOK_OPTIONS[hook]} or {HOOK_OPTIONS[more[0]]}, not both")
    return HookCall(hook, payload, host, options)


def _usage(message: str) -> DevtwinError:
    return DevtwinError(Code.USAGE, message, remedy=Remedy("brief", help=True))
