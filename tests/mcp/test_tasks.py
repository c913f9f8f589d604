"""Working on tasks through the tools."""


def test_a_task_is_added_and_edited_with_every_field(atlas, agent):
    fields = {"body": "b", "priority": "low", "status": "backlog", "tags": ["ci", "old"]}
    added = agent.call("add_task", title="Lint", blockedBy=[1], parent="#3", **fields)
    assert added == "Added #4 [low] Lint\n  waits for #1"
    task = atlas.store().task(4)
    assert (task.body, task.status, task.links["parent"]) == ("b", "backlog", ("#3",))
    fields = {"title": "Format", "body": "c", "priority": "high", "assignee": "ben"}
    links = {"unblock": ["1"], "blockedBy": ["2"], "parent": "none"}
    edited = agent.call("update_task", task=4, tags=["new"], untag=["old"], **fields, **links)
    assert edited == "Edited #4 [high] Format (backlog)\n  waits for #2"
    task = atlas.store().task(4)
    assert (task.body, task.assignee, task.tags, task.parent) == ("c", "ben", ("ci", "new"), None)


def test_an_update_is_all_or_nothing(agent):
    refusal = agent.error("update_task", task=1, comment="lost?", blockedBy=[2])
    assert refusal.startswith("DEVTWIN_CYCLE")
    assert "lost?" not in agent.call("show", id=1)


def test_blank_arguments_change_nothing(atlas, agent):
    atlas.store().edit(1, body="keep me")
    blanks = {"body": "", "title": None, "tags": [], "cwd": ""}
    assert agent.call("update_task", task=1, comment="hi", **blanks).startswith("Commented on #1")
    assert atlas.store().task(1).body == "keep me"
    assert "nothing to change" in agent.error("update_task", task=1, **blanks)


def test_a_refused_claim_names_the_holder_and_the_call_that_takes_it(atlas, agent, caller):
    caller(atlas, "codex").call("claim_task", task=1)
    refusal = agent.error("claim_task", task=1)
    assert refusal.startswith("DEVTWIN_CLAIMED: #1 is claimed by ana+codex@atlas-")
    assert "release it anyway" in agent.error("claim_task", task=1, release=True)
    agent.follow(refusal, "take it over")
    assert atlas.store().task(1).assignee.startswith("ana+claude@")
    assert agent.call("claim_task", task=1, release=True).startswith("Released #1")
    assert atlas.store().task(1).status == "ready"


def test_a_question_blocks_a_task_and_its_answer_reaches_the_asker(atlas, agent, caller):
    assert agent.call("ask", text="Which format?", blocks=[3]) == "Asked #4 Which format?"
    answered = caller(atlas, "codex").call("update_task", task=4, answer="xlsx")
    assert answered == "Answered #4 Which format?\n  unblocked #3 Export to Excel"
    assert "    > xlsx" in agent.call("brief")


def test_a_remedy_stays_in_the_folder_of_the_call(atlas, agent):
    atlas.store().close(3)
    assert agent.error("claim_task", task=3, cwd="src") == (
        "DEVTWIN_CLOSED: #3 is done\n"
        '  try: update_task {"task": "3", "status": "ready", "cwd": "src"}'
    )


def test_sync_shares_the_board_and_a_plain_fetch_shows_at_once(pair, caller):
    ana, ben = pair
    writer, reader = caller(ana), caller(ben)
    assert reader.call("list", what="tasks") == "No tasks."
    writer.call("add_task", title="shared")
    assert writer.call("sync") == "Synced with origin: received 0 writes, sent 1."
    ben.git("fetch", "-q")
    assert "#1 shared" in reader.call("list", what="tasks")


def test_an_agent_assigns_on_creating_claims_with_sync_and_clears_a_body(pair, caller):
    ana, ben = pair
    agent = caller(ana, "codex")
    agent.call("add_task", title="Port", body="Soon", assignee="codex")
    assert ana.store().task(1).assignee == "codex"
    agent.call("update_task", task=1, clearBody=True)
    agent.call("claim_task", task=1, sync=True)
    ben.git("fetch")
    task = ben.store().task(1)
    assert (task.body, task.status) == ("", "in-progress")
