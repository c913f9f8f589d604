"""One call of a tool, from its arguments to its text. Knows nothing of the protocol."""

import logging
from collections.abc import Callable, Mapping
from typing import NamedTuple

from devtwin.mcp import hints, reading, records, tasks
from devtwin.mcp.sessions import Sessions
from devtwin.mcp.sizes import fitted
from devtwin.mcp.tool import Reply, not_one_of
from devtwin.model.errors import explained
from devtwin.model.text import inert

TOOLS = {
    tool.name: tool
    for tool in (
        reading.brief,
        reading.list_items,
        reading.search,
        reading.show,
        reading.why,
        tasks.add_task,
        tasks.claim_task,
        tasks.update_task,
        tasks.ask,
        records.add_record,
        records.update_record,
        tasks.sync,
    )
}


class Result(NamedTuple):
    text: str
    failed: bool


def call(
    sessions: Sessions,
    host: str,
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
        with sessions.open(cwd, host, status=tool.looks_at_files) as session:
            stop_if_cancelled()
            reply = tool.run(session, **arguments)
            text, delivered = reply if isinstance(reply, Reply) else Reply(reply)
            if delivered:
                stop_if_cancelled()
                delivered()
    except Exception as error:
        failure = explained(error)
        if failure.code == "DEVTWIN_INTERNAL":
            logging.getLogger(__name__).exception("the tool %s failed", name)
        return Result(_fit_to_send(hints.error_text(failure, cwd)), failed=True)
    return Result(_fit_to_send(hints.with_calls(text, cwd)), failed=False)


def _fit_to_send(text: str) -> str:
    # A file's name may hold half a surrogate pair, which JSON in UTF-8 cannot carry.
    return fitted(inert(text))
