"""A hook with nothing to say does not open the board, and that never costs a reminder."""

import pytest

from tests.support.agents import wired


def reads(agent, path, **fields):
    """What the hook says, and whether it started git to find that out."""
    payload = agent.payload(1, tool_name="Read", tool_input={"file_path": path}, **fields)
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = agent.clone.call("sh", "-c", agent.command(1), stdin=payload, env=env)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "devtwin.hooks.working" in loaded
    return done.stdout, not loaded.isdisjoint({"attrs", "subprocess"})


SILENT = ("", False)


@pytest.fixture
def agent(pair):
    ana, _ = pair
    ana.write("LICENSE", "Free.\n")
    ana.commit()
    ana.git("push", "-q")
    ana.store().add_record("Ignores case", kind="fact", sources=["src/search.py:6-7"])
    ana.store().share()
    agent = wired(ana)
    agent.start()
    assert "Ignores case" in agent.use("src/search.py")
    return agent


def test_commits_pushes_idle_fetches_and_others_writes_leave_the_board_closed(agent):
    clone, ben = agent.clone, agent.clone.store("ben")
    for step in (
        clone.commit,
        lambda: ben.add_record("Is free", kind="fact", sources=["LICENSE"]),
        lambda: ben.close(ben.claim(ben.create("Export the rows").id).id),
        lambda: clone.git("push", "-q"),
        lambda: clone.git("fetch", "-q"),
    ):
        step()
        assert reads(agent, "src/search.py") == SILENT
    assert reads(agent, "src/export.py") == SILENT
    assert clone.tip() == clone.git("rev-parse", "refs/devtwin-remotes/origin/log")
    assert "Is free" in agent.use("LICENSE")
    assert reads(agent, "LICENSE") == SILENT


def test_each_later_record_is_told_on_a_file_that_was_seen_before(agent):
    for title in ("second", "third"):
        agent.clone.store("ben").add_record(title, kind="fact", sources=["src"])
        assert title in agent.use("src/search.py")


def test_a_later_record_is_told_where_its_lines_have_moved(agent):
    clone = agent.clone
    clone.store().add_record("Exports", kind="fact", sources=["src/export.py"])
    clone.git("mv", "src/export.py", "src/out.py")
    assert "Exports" in agent.use("src/out.py")


def test_a_known_failure_a_constraint_and_a_fetched_record_break_the_silence(agent, pair):
    store = agent.clone.store("cat")
    store.add_record("Wait for the backup", kind="environment", when="is locked")
    assert "Wait for the backup" in agent.shell("make", "database is locked")
    store.add_record("No new packages", kind="constraint")
    assert "No new packages" in agent.prompt()
    ben = pair[1].store()
    pair[1].git("pull", "-q")
    ben.add_record("Is free", kind="fact", sources=["LICENSE"])
    ben.share()
    assert agent.use("LICENSE") is None
    agent.clone.git("fetch", "-q")
    assert "Is free" in agent.use("LICENSE")


@pytest.mark.parametrize("how", ["--ff", "--squash"])
def test_a_record_that_a_merge_brings_is_told(agent, how):
    side = agent.clone.worktree("side")
    side.write("notes.txt", "Keep it short.\n")
    side.commit()
    side.store().add_record("Short notes", kind="fact", sources=["notes.txt", "LICENSE"])
    assert "\nRecords\n" not in agent.use("LICENSE")
    agent.clone.git("merge", "-q", how, "side")
    before = agent.use("LICENSE")
    agent.clone.commit()
    assert "\nRecords\n" in f"{before}{agent.use('LICENSE')}"


def test_a_record_whose_code_an_amended_commit_drops_is_told(agent):
    clone = agent.clone
    clone.write("LICENSE", "Free for all.\n")
    clone.commit()
    clone.git("push", "-q")
    clone.worktree("side").store().add_record("For all", kind="fact", sources=["LICENSE"])
    clone.write("LICENSE", "Not free.\n")
    assert "For all" in agent.use("LICENSE")
    clone.git("commit", "-q", "--amend", "-am", "better")
    assert "For all: waits for code" in (agent.use("LICENSE") or "")
