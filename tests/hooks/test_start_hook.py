import json
import os
import socket
import time

import pytest

from devtwin.agents.session_memory import KEPT_FILES
from devtwin.store.locking import locked
from tests.support.agents import HOSTS, Agent, set_up, wired
from tests.support.world import Clone

NEWS = "#1 the build is red: created by ben"
SHELL_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
    "cursor": "CURSOR_AGENT",
    "copilot": "COPILOT_AGENT_SESSION_ID",
}


def with_news(repo, host="claude"):
    """A session that is about to start, whose identity has looked before and missed one task."""
    agent = wired(repo, host)
    earlier = Agent(repo, host, "earlier")
    earlier.start()
    if host == "cursor":
        earlier.use("README.md")
    repo.store("ben").create("the build is red")
    return agent


@pytest.mark.parametrize("host", HOSTS)
def test_a_whole_session_through_the_commands_that_setup_wrote(repo, host):
    repo.store().add_record("Search ignores case", kind="fact", sources=["src/search.py:6-7"])
    with_news(repo, host)
    agent = Agent(repo, host, real=True)
    in_its_shell = repo.json("brief", "--peek", env={SHELL_VARIABLES[host]: "1"})["identity"]

    told = agent.start()
    assert f"as {in_its_shell}\n" in told and NEWS in told
    assert "[fact, observed] Search ignores case" in agent.use("src/search.py")
    repo.replace("src/search.py", "lower", "upper")
    assert "Stale after this edit" in agent.use("src/search.py", edit=True)
    assert "1 uncommitted file: src/search.py" in agent.stop()
    assert agent.stop(again=True) is None


def test_news_is_repeated_to_the_same_session_but_not_to_the_next(repo):
    agent = with_news(repo)
    agent.start()
    repo.store("ben").create("a later task")

    after_compaction = agent.start("compact")
    assert NEWS in after_compaction and "#2 a later task: created" in after_compaction
    assert NEWS in agent.start("resume")
    assert "Changed since" not in Agent(repo, session="s-2").start()


def test_a_record_superseded_since_the_start_is_not_repeated_as_current(repo):
    old = repo.store().add_record("Pages hold 50 rows", kind="fact")
    agent = wired(repo)
    assert "Pages hold 50 rows" in agent.start()
    repo.store("ben").supersede("Pages hold 20 rows", targets=[old.id])

    told = agent.start("compact")
    assert "Pages hold 20 rows" in told and "Pages hold 50 rows" not in told


def test_plain_brief_repeats_after_compaction_and_leaves_its_input_unread(repo):
    agent = with_news(repo)
    for source in ("startup", "compact"):
        payload = agent.payload(0, source=source)
        told = repo.paste(
            "devtwin brief; cat", stdin=payload, env={"CLAUDE_CODE_CHILD_SESSION": "1"}
        )
        assert told.startswith("Brief for") and NEWS in told and told.endswith("\n" + payload)


def test_plain_brief_sees_a_payload_on_a_socket_as_node_sends_it(repo):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(payload := Agent(repo, "cursor").payload(0).encode())
        out, _ = repo.start("devtwin", "brief", stdin=theirs).communicate()
        assert json.loads(out)["additional_context"].startswith("Brief for team.atlas")
        assert theirs.recv(4096) == payload


def test_an_ordinary_caller_keeps_its_input_and_its_errors(repo):
    assert repo.paste("devtwin brief >/dev/null; cat", stdin="a\nb\n") == "a\nb\n"
    assert repo.error("brief", "--nonsense", status=2)["code"] == "DEVTWIN_USAGE"
    assert repo.run("brief", "--for", "--stop").startswith("Brief for")


@pytest.mark.parametrize("guest", ["cursor", "copilot"])
def test_a_host_that_also_runs_claudes_settings_is_briefed_once_in_its_own_form(repo, guest):
    set_up(repo, "claude", stop=True)
    own = with_news(repo, guest)
    borrowed = Agent(repo, guest, settings_of="claude")

    assert NEWS in borrowed.start() and own.start() is None
    assert NEWS in own.start("resume") and borrowed.start("resume") is None
    assert "ready task #1" in borrowed.stop() and own.stop() is None


def test_a_users_hook_and_a_projects_racing_speak_once(repo):
    payload = Agent(repo, "codex").payload(0, source="startup")
    hooks = [repo.start("devtwin", "brief", "--hook=codex", *more) for more in ([], ["--user"])]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.flush()
    assert sorted(bool(hook.communicate()[0]) for hook in hooks) == [False, True]


@pytest.mark.parametrize(("host", "source"), [("gemini", "clear"), ("cursor", "")])
def test_a_brief_that_the_host_may_drop_comes_again_and_only_then_counts_as_read(
    repo, host, source
):
    with_news(repo, host).start(source)
    agent = Agent(repo, host, "s-2")
    assert NEWS in agent.start(source)
    assert NEWS in (agent.prompt() if host == "gemini" else agent.use("README.md"))
    assert agent.use("src/export.py") is None
    assert NEWS not in Agent(repo, host, "s-3").start()


def test_cursor_names_the_workspace_when_the_hook_runs_elsewhere(repo, home):
    told = Clone(home).run("brief", "--hook", "cursor", stdin=Agent(repo, "cursor").payload(0))
    assert json.loads(told)["additional_context"].startswith("Brief for team.atlas")


@pytest.mark.parametrize("hook", [[], ["--stop"], ["--after-tool"]])
def test_every_hook_is_silent_outside_a_project(plain_repo, home, hook):
    payload = json.dumps({"tool_name": "Read", "tool_input": {"file_path": "README.md"}})
    for place in (plain_repo, Clone(home)):
        done = place.call("devtwin", "brief", "--hook", "gemini", *hook, stdin=payload)
        assert (done.stdout, done.stderr) == ("", "")
    assert not (plain_repo.path / ".git/devtwin").exists()


@pytest.mark.parametrize(
    "typed", ["--hook", "--hook vim", "--stop --nonsense", "--stop extra", "--stop --after-tool"]
)
def test_a_usage_error_exits_with_0(home, typed):
    done = Clone(home).call("devtwin", "brief", *typed.split())
    assert done.stdout == "" and done.stderr.endswith("try: devtwin brief --help\n")


def test_odd_input_still_gets_a_brief(repo):
    odd_fields = '{"session_id": 7, "cwd": null, "source": [], "workspace_roots": "x"}'
    for stdin in ("", "[1]", '{"cut": ', "[" * 100_000, odd_fields, '{"session_id": "../../x"}'):
        assert "Brief for" in repo.run("brief", "--hook", "claude", stdin=stdin)
    assert not list(repo.path.glob(".git/x*"))


def test_neither_an_idle_input_nor_a_held_lock_nor_unwritable_memory_stops_a_brief(repo):
    repo.write(".git/devtwin/sessions", "a file in the folder's way")
    with locked(str(repo.path / ".git/devtwin/lock")):
        for typed in ([], ["--hook", "claude"]):
            with repo.start("devtwin", "brief", *typed) as hook:
                assert "Brief for" in hook.stdout.read() and hook.wait() == 0


def test_a_damaged_store_is_named_to_the_agent_and_never_blocks(repo):
    agent = wired(repo)
    repo.write(".git/refs/devtwin/log", "1" * 40 + "\n")
    (repo.path / ".git/devtwin/own.log").unlink()  # From this the ref would be mended.
    assert agent.start().endswith("try: devtwin doctor --fix")
    assert repo.run("brief", "--stop", stdin=agent.payload(2)) == ""


def test_switched_off_no_hook_speaks_and_no_news_is_lost(repo):
    agent, off = with_news(repo), {"DEVTWIN_HOOKS": "off"}
    assert agent.start(env=off) is None and agent.stop(env=off) is None
    assert repo.run("brief", stdin=agent.payload(0, source="startup"), env=off) == ""
    assert NEWS in agent.start()


def test_old_sessions_are_forgotten_and_the_number_kept_is_bounded(repo):
    agent = wired(repo)
    old = repo.write(".git/devtwin/sessions/old.jsonl", "")
    os.utime(old, (0, time.time() - 31 * 86400))
    agent.start()
    assert not old.exists()
    for number in range(KEPT_FILES + 50):
        repo.write(f".git/devtwin/sessions/{number}.jsonl", "")
    Agent(repo, session="s-2").start()
    assert len(list(old.parent.iterdir())) == KEPT_FILES + 2
