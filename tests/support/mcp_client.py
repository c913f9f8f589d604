"""The official MCP client on a real `devtwin mcp` process, for code that is not async."""

import os
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult, Root

from tests.support.world import BIN

#: The client's `mode` for each generation of the protocol, and the version that it speaks.
GENERATIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


class Agent:
    """Safe to call from several threads at once."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def result(self, tool, /, **arguments):
        return self._portal.call(partial(self.client.call_tool, tool, arguments))

    def call(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def error(self, tool, /, **arguments):
        """The text of a call that must fail."""
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connect(folder, *options, mode="auto", name="claude-code", env=None, roots=None):
    """Start `devtwin mcp OPTIONS` in the folder, with this process's environment plus `env`."""
    server = StdioServerParameters(
        command=str(BIN / "devtwin"),
        args=["mcp", *options],
        cwd=folder,
        env=os.environ | (env or {}),
    )
    info = Implementation(name=name, version="1")

    async def list_roots(_context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in roots])

    offered = {"list_roots_callback": list_roots} if roots else {}
    client = Client(server, mode=mode, client_info=info, read_timeout_seconds=240, **offered)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
