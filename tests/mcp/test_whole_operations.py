from tests.support.mcp_client import connect


def test_an_agent_assigns_on_creating_claims_with_sync_and_clears_a_body(team):
    ana, ben = team.clones(2)
    with connect(ana.path, name="codex-mcp-client") as agent:
        agent.call("add_task", title="Port", body="Soon", assignee="codex")
        assert ana.store().task(1).assignee == "codex"
        agent.call("update_task", task=1, clearBody=True)
        agent.call("claim_task", task=1, sync=True)
    ben.git("fetch")
    task = ben.store().task(1)
    assert (task.body, task.status) == ("", "in-progress")
