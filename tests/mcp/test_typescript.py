"""The TypeScript SDK's client, which most hosts are built on."""

import json
import os
import shutil
from pathlib import Path

import pytest

from devtwin.mcp.calls import TOOLS

# Read now, since a test's own environment is a fresh account's.
SDK = os.environ.get("DEVTWIN_TS_SDK")
SDK = SDK and Path(SDK).resolve()


@pytest.mark.skipif(
    not (
        SDK and (SDK / "node_modules/@modelcontextprotocol/sdk").is_dir() and shutil.which("node")
    ),
    reason="needs node, and DEVTWIN_TS_SDK set to where @modelcontextprotocol/sdk was installed",
)
def test_the_typescript_client_lists_writes_reads_and_is_refused(atlas):
    calls = [
        {"name": "add_task", "arguments": {"title": "Übersetzen 🙂", "priority": "critical"}},
        {"name": "brief"},
        {"name": "show", "arguments": {"id": "99"}},
    ]
    script = Path(__file__).with_name("client.mjs")
    answer = json.loads(atlas.call("node", script, SDK, json.dumps(calls)).stdout)
    assert answer["tools"] == list(TOOLS)
    added, brief, missing = ((r["isError"], r["content"][0]["text"]) for r in answer["results"])
    assert added == (False, "Added #4 [critical] Übersetzen 🙂")
    assert "Ready\n  #4 [critical] Übersetzen 🙂\n" in brief[1]
    assert missing == (
        True,
        'DEVTWIN_NOT_FOUND: there is no task \'99\'\n  try: list {"all": true, "what": "tasks"}',
    )
    assert atlas.store().task(4).author.startswith("ana+gemini@")
