"""Which folder a call acts in, and what happens where that has no board."""

from tests.support.agents import set_up
from tests.support.mcp_client import connect
from tests.support.world import new_repository


def test_the_server_follows_its_client_into_a_worktree_and_never_guesses(repo, tmp_path):
    repo.git("worktree", "add", "-q", "-b", "paging", ".claude/worktrees/the paging")
    other, stranger = repo / ".claude/worktrees/the paging", new_repository(tmp_path / "other")
    roots = [repo.path]
    with connect(repo.path / "src", mode="legacy", roots=roots) as agent:
        assert " on main " in agent.call("brief")
        roots[:] = [stranger.path, other.path]
        other.replace("src/search.py", "page=0", "page=1")
        agent.call("add_record", title="From one", kind="fact", sources=["search.py#search"])
        roots[:] = [other.path, repo.worktree("third").path]
        assert "pass cwd to say which" in agent.error("brief")
        assert " on main " in agent.call("brief", cwd=str(repo.path))
    (record,) = other.store().list_records(kind="fact").items
    assert record.sources[0].blob == other.git("hash-object", "src/search.py")


def test_a_server_started_in_the_home_folder_finds_the_workspace_if_it_can_ask(repo, home):
    with connect(home, mode="legacy", roots=[repo.path]) as agent:
        assert "Brief for team.atlas" in agent.call("brief")


def test_in_a_folder_of_repositories_the_brief_names_each_with_its_call(repo, caller):
    agent = caller(repo / "..")
    assert agent.follow(agent.call("brief"), "all").startswith("Brief for team.atlas")


def test_a_folder_that_becomes_a_repository_is_no_longer_on_the_board_around_it(repo, caller):
    agent = caller(repo / "src")
    assert "Added #1" in agent.call("add_task", title="Outer")
    (repo / "src").git("init", "-q")
    assert "devtwin init" in agent.error("add_task", title="Inner")


def test_a_fresh_clone_is_joined_only_if_its_own_settings_name_devtwin(team, caller):
    (ana,) = team.clones(1)
    team.shared_task("port the tests")
    unasked = team.clone("ben")
    assert "devtwin init" in caller(unasked).error("brief")
    set_up(ana, "codex")
    ana.commit()
    ana.git("push", "-q")
    assert "Claimed #1 port the tests" in caller(team.clone("cat", "--depth=1")).call("claim_task")


def test_a_server_records_from_another_worktree_with_its_hashes_and_branch(atlas, caller):
    other = atlas.worktree("paging")
    other.replace("src/search.py", "page=0", "page=1")
    head = other.commit()
    agent = caller(atlas, "gemini")
    agent.call(
        "add_record",
        title="Pages count from one",
        kind="fact",
        sources=["search.py#search"],
        branch="HEAD",
        cwd=str(other.path / "src"),
    )
    here = agent.call("list", what="records", kind="fact")
    there = agent.call("list", what="records", kind="fact", cwd="../paging")
    assert "[fact, observed, different-branch] Pages" in here
    assert "[fact, observed] Pages" in there
    (record,) = other.store().list_records(kind="fact").items
    assert record.applicability.branch == "paging"
    (source,) = record.sources
    assert (source.commit, source.blob) == (head, other.git("rev-parse", "HEAD:src/search.py"))
    assert record.author == other.json("brief", env={"GEMINI_CLI": "1"})["identity"]
