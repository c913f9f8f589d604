"""One call of a tool, from its arguments to its text. Knows nothing of the protocol."""

import json
import logging
import os
import shlex
from collections.abc import Callable, Mapping
from typing import NamedTuple

from devtwin.agents.overview import overview_text
from devtwin.mcp import reading, records, tasks
from devtwin.mcp.sessions import Caller, Sessions
from devtwin.mcp.sizes import fitted
from devtwin.mcp.tool import Reply, Tool
from devtwin.model.errors import Code, DevtwinError, explained
from devtwin.model.remedy import Remedy
from devtwin.model.text import inert, inline
from devtwin.render.style import Style, styled
from devtwin.verbs.parameters import not_one_of

TOOLS = {
    tool.name: tool
    for module in (reading, tasks, records)
    for tool in vars(module).values()
    if isinstance(tool, Tool)
}
# The command line's remedies for these would be wrong, or would set up a stray repository.
_ADVICE = {
    Code.NOT_A_REPOSITORY: "pass cwd, the absolute path of the folder that you work in",
    Code.SCOPE_AMBIGUOUS: "ask the user to start this server with --scope",
}


class Result(NamedTuple):
    text: str
    failed: bool


def call(
    sessions: Sessions,
    caller: Caller,
    name: str,
    given: Mapping[str, object],
    stop_if_cancelled: Callable[[], None] = lambda: None,
) -> Result:
    """Every failure is a result, since the model is the one who can act on it."""
    cwd = None
    try:
        if name not in TOOLS:
            raise not_one_of("there is no tool", name[:40], list(TOOLS))
        tool = TOOLS[name]
        arguments = tool.arguments(given)
        cwd = arguments.pop("cwd", None)
        style = Style(spell=lambda remedy: as_call(remedy, cwd) or remedy)
        if tool is reading.brief and (found := sessions.boards_below(cwd, caller)):
            with styled(style):
                return Result(_fit_to_send(overview_text(found)), failed=False)
        with sessions.open(cwd, caller, status=tool.looks_at_files) as session, styled(style):
            stop_if_cancelled()
            reply = tool.run(session, **arguments)
            text, delivered = reply if isinstance(reply, Reply) else Reply(reply)
            if delivered:
                stop_if_cancelled()
                delivered()
    except Exception as error:
        failure = explained(error)
        if failure.code == Code.INTERNAL:
            logging.getLogger(__name__).exception("the tool %s failed", name)
        return Result(_fit_to_send(_error_text(failure, cwd)), failed=True)
    return Result(_fit_to_send(text), failed=False)


def as_call(remedy: str, cwd: str | None) -> str | None:
    """The remedy as a tool call. An agent may have no shell, or one that cannot write to `.git`."""
    if not isinstance(remedy, Remedy):
        return None
    given = dict(remedy.arguments)
    cwd = os.path.join(cwd or "", str(given.pop("cwd"))) if "cwd" in given else cwd
    for tool in TOOLS.values():
        if (arguments := tool.call_for(Remedy(remedy.operation, **given))) is not None:
            arguments |= {"cwd": cwd} if cwd else {}
            return f"{tool.name} {json.dumps(arguments, ensure_ascii=False)}"
    return None


def _error_text(error: DevtwinError, cwd: str | None) -> str:
    """What happened, and the call that fixes it. What no tool can fix is the user's to run."""
    message = f"{error.code}: {inline(error.message.removesuffix('; check --cwd'))}"
    if advice := _ADVICE.get(error.code):
        return f"{message}\n  {advice}"
    if error.remedy is None:
        return message
    if error.code != Code.NEEDS_A_PERSON and (call := as_call(error.remedy, cwd)):
        return f"{message}\n  {error.details.get('advice', 'try')}: {call}"
    where = f" in {shlex.quote(cwd)}" if cwd else ""
    return f"{message}\n  {inline(f'the user can run{where}: {error.remedy}')}"


def _fit_to_send(text: str) -> str:
    # A file's name may hold half a surrogate pair, which JSON in UTF-8 cannot carry.
    return fitted(inert(text))
