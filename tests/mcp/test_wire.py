"""The official client, on real server processes."""

import json
import select
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft202012Validator

from tests.support.mcp_client import GENERATIONS, connect
from tests.support.world import Clone

HELLO = {
    "protocolVersion": "2024-11-05",
    "capabilities": {},
    "clientInfo": {"name": "Some Editor", "version": "1"},
}


def send(server, number, method, params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    server.stdin.write(json.dumps(message | ({"id": number} if number else {})) + "\n")
    server.stdin.flush()
    if number is None:
        return None
    assert select.select([server.stdout], [], [], 60)[0], "the server did not answer"
    return json.loads(server.stdout.readline())["result"]


@pytest.mark.parametrize("mode", GENERATIONS)
def test_a_working_session_in_each_generation_of_the_protocol(atlas, mode):
    with connect(atlas.path, mode=mode, name="codex-mcp-client", env={"LC_ALL": "C"}) as agent:
        assert agent.client.protocol_version == GENERATIONS[mode]
        assert "#1 [high] Page through search results" in agent.call("brief")
        assert "Use server-side search" in agent.call("claim_task")
        atlas.run("task", "comment", "1", "検索は日本語でも 🙂")
        assert "  > 検索は日本語でも 🙂" in agent.call("show", id="#1")
        assert "blockedBy?" in agent.error("add_task", title="lost", blocked_by=["1"])
        closed = agent.result("update_task", task=1, status="done", comment="Готово")
    assert closed.structured_content is None
    assert [block.text for block in closed.content] == [
        "Closed #1 [high] Page through search results\n  unblocked #2 Cache frequent queries"
    ]
    in_its_shell = atlas.json("brief", env={"CODEX_THREAD_ID": "t"})["identity"]
    last = atlas.store().task(1).comments[-1]
    assert (last.author, last.text) == (in_its_shell, "Готово")
    assert "lost" not in atlas.titles()


def test_the_tools_are_small_strict_and_annotated_even_outside_a_repository(home, repo):
    # The newest protocol has no way to ask for those roots.
    with connect(home, roots=[repo.path]) as agent:
        tools, instructions = agent.tools(), agent.client.instructions
        refusal = agent.error("brief")
    assert refusal.endswith("pass cwd, the absolute path of the folder that you work in")
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listed)) < 10_000
    assert len(instructions.encode()) < 2000
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert tool.input_schema["additionalProperties"] is False
        assert tool.input_schema["properties"]["cwd"] == {"type": "string"}

    def having(hint):
        return [tool.name for tool in tools if getattr(tool.annotations, hint)]

    assert having("read_only_hint") == ["brief", "list", "search", "show", "why"]
    assert having("destructive_hint") == ["claim_task", "update_task", "update_record"]
    assert having("open_world_hint") == ["sync"]


def test_twenty_mixed_writers_lose_nothing_and_claim_twenty_tasks(repo):
    def by_command(name):
        repo.run("task", "add", name)
        return repo.json("task", "claim", "--next", "--as", name)["ref"]

    def by_tool(agent, name):
        agent.call("add_task", title=name)
        return agent.call("claim_task").split("Claimed ")[1].split()[0]

    # Six writers on each server, so that requests also meet inside a process.
    shells, tools = [f"shell{n}" for n in range(8)], [f"tool{n}" for n in range(12)]
    with (
        connect(repo.path, "--agent", "one") as one,
        connect(repo.path, "--agent", "two") as two,
        ThreadPoolExecutor(20) as pool,
    ):
        typed, served = pool.map(by_command, shells), pool.map(by_tool, [one, two] * 6, tools)
        claimed = [*typed, *served]
    assert repo.titles() == sorted(shells + tools)
    held = repo.store().list_tasks(status="in-progress").items
    assert len(held) == 20
    assert sorted(claimed) == sorted(task.ref for task in held)


def test_only_the_protocol_is_on_standard_output_and_git_cannot_read_requests(atlas):
    hook = atlas.write(".git/hooks/reference-transaction", "#!/bin/sh\ncat\necho noise\n")
    hook.chmod(0o755)
    with atlas.start("devtwin", "mcp") as server:
        assert send(server, 1, "initialize", HELLO)["protocolVersion"] == "2024-11-05"
        send(server, None, "notifications/initialized", {})
        server.stdin.write("not JSON\n")
        added = send(server, 2, "tools/call", {"name": "add_task", "arguments": {"title": "x"}})
        assert added["content"] == [{"type": "text", "text": "Added #4 x"}]
        assert server.communicate(timeout=60)[0] == ""
    assert server.returncode == 0
    assert atlas.store().task(4).author.startswith("ana+some-editor@atlas-")


def test_an_interrupt_ends_a_server_whose_input_is_still_open(home):
    with Clone(home).start("devtwin", "mcp") as server:
        send(server, 1, "initialize", HELLO)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == -signal.SIGINT
        assert server.stderr.read() == ""
