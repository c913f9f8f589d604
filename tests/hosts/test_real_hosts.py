"""Each real host, headless, with what `setup` wrote and a scripted model (make test-hosts)."""

import shutil
from threading import Event

import pytest

from devtwin.agents.hosts import HOSTS, Hook
from devtwin.agents.setup.entries import hook_entries
from tests.hosts.programs import PROGRAMS
from tests.hosts.scripted_model import ScriptedModel, Use
from tests.support.agents import set_up
from tests.support.world import ROOT, Clone

pytestmark = pytest.mark.hosts

POWERSHELL = shutil.which("pwsh") or ROOT / ".tools/powershell/bin/pwsh"
GUIDES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
FIX, CITED, RULE = "Wait for the backup", "Search ignores case", "Exports hold no addresses"


def fresh_clone(team, host):
    """A shallow clone, in which devtwin has not run, of a project that has committed its set-up."""
    ana = team.join("ana")
    store = ana.store()
    store.create("Page the search")
    store.add_record(RULE, kind="constraint", sources=["src/export.py"])
    store.add_record(CITED, kind="fact", sources=["src/search.py#normalise"])
    store.add_record(FIX, kind="environment", when="database is locked")
    for guide in GUIDES:
        ana.write(f"src/{guide}", f"The text of {guide}.\n")
    ana.write("fail.sh", "echo 'Error: database is locked' >&2; exit 3\n")
    ana.write("edit.sh", "sed -i s/lower/upper/ src/search.py\n")
    set_up(ana, host, stop=True)
    ana.commit("set up")
    ana.git("push", "-q")
    store.share()
    return team.clone("ben", "--depth=1")


def manual_row(host):
    """What the manual's table says that this host does, by column."""
    rows = [
        [cell.strip() for cell in line.split("|")[2:-1]]
        for line in (ROOT / "docs/agents.md").read_text().splitlines()
        if line.startswith(("| Program |", f"| {HOSTS[host].title} {PROGRAMS[host].version} |"))
    ]
    return {column: cell == "yes" for column, cell in zip(*rows, strict=True)}


@pytest.mark.parametrize("host", PROGRAMS)
def test_a_whole_session_does_what_the_manual_says(team, host):
    clone = fresh_clone(team, host)
    program, seen = PROGRAMS[host](clone), {}

    def child():
        request = yield
        brief = request.text.partition("devtwin's brief for a subagent")[2]
        has_own_brief = RULE in brief and "#1 Page the search" in brief
        clone.store("ana@example.com").answer(2, "Fifty rows a page")
        request = yield program.read("src/search.py")
        is_reminded = "records that cite src/search.py" in request.text or CITED in brief
        seen["Subagent"] = has_own_brief and is_reminded and "Fifty rows" not in request.text

    def parent():
        request = yield
        seen["Start, in a fresh clone"] = request.text.count("Brief for team.atlas") == 1
        assert "devtwin-record" in request.text
        request = yield program.read("src/search.py")
        seen["File"] = request.text.count("records that cite src/search.py") == 1
        for guide in GUIDES:
            loaded = f"The text of {guide}." in request.text
            assert loaded == (guide in HOSTS[host].guides), guide
            assert loaded != (f"src/{guide}" in request.line("has rules for that file")), guide
        request = yield program.shell("sh fail.sh")
        seen["Failure"] = FIX in request.text.partition("Known failures")[2]

        yield from program.find_tools()
        yield Use("claim_task", {"task": "1"})
        yield Use("devtwin*[ _-]ask", {"text": "How many rows?"})
        yield program.delegate("CHILD-PROMPT")
        # Codex's subagent works beside its parent.
        for _ in range(60):
            if "Subagent" not in seen:
                yield program.shell("sleep 1")
        yield program.read("Makefile")
        request = yield program.read("src/export.py")
        news = request.text.split("devtwin has news for this session")[1:]
        seen["News"] = len(news) == 1 and "Fifty rows a page" in news[0]

        yield Use("update_task", {"task": "1", "comment": "Half way"})
        yield Use("add_record", {"title": "Pages count from 0", "kind": "fact"})
        yield Use("update_task", {"task": "1", "status": "done"})
        yield Use("sync", {})
        yield program.shell("sh edit.sh")
        seen["Stop"] = False
        request = yield "I am done."
        reason = request.text.partition("devtwin: work is left")[2]
        seen["Stop"] = "1 uncommitted file: src/search.py" in reason and "Your edits made" in reason
        yield "Now I am."
        raise AssertionError("the second stop did not go through")

    program.play({"PARENT-PROMPT": parent(), "CHILD-PROMPT": child()})
    board = team.join("cat").store()
    task = board.task(1)
    seen["Claim to close"] = (
        (task.status, [each.text for each in task.comments]) == ("done", ["Half way"])
        and task.assignee.startswith(f"ben+{host}@")
        and any(each.title == "Pages count from 0" for each in board.list_records().items)
    )
    assert seen == manual_row(host)


def test_claude_records_and_closes_in_a_worktree_that_it_entered(team):
    clone = fresh_clone(team, "claude")
    program, tree = PROGRAMS["claude"](clone), clone / ".claude/worktrees/paging"

    def script():
        yield
        yield from program.find_tools("EnterWorktree")
        yield Use("claim_task", {"task": "1"})
        yield Use("EnterWorktree", {"name": "paging"})
        yield Use("add_task", {"title": "Claimed inside"})
        yield Use("claim_task", {"task": "2"})
        yield program.shell("sh edit.sh")
        source = ["src/search.py#normalise"]
        yield Use("add_record", {"title": "Upper case", "kind": "decision", "sources": source})
        yield program.shell("devtwin task close 1 2")
        yield "Done."

    program.play({"PROMPT": script()})
    (record,) = tree.store().list_records(kind="decision").items
    assert record.sources[0].blob == tree.git("hash-object", "src/search.py")
    assert record.freshness == "current"
    assert [tree.store().task(number).status for number in (1, 2)] == ["done", "done"]
    assert clone.json("record", "show", record.id)["freshness"] != "current"


def test_copilot_hears_each_thing_once_although_it_runs_claudes_hooks_too(team):
    clone = fresh_clone(team, "copilot")
    set_up(clone, "claude", stop=True)
    program, heard = PROGRAMS["copilot"](clone), {}

    def child():
        heard["child"] = (yield).text

    def parent():
        yield
        yield program.read("src/search.py")
        yield program.delegate("CHILD-PROMPT")
        heard["parent"] = (yield "Done.").text

    program.play({"PARENT-PROMPT": parent(), "CHILD-PROMPT": child()})
    once = ("Brief for team.atlas", "records that cite src/search.py", "devtwin: work is left")
    assert [heard["parent"].count(each) for each in once] == [1, 1, 1]
    assert heard["child"].count("brief for a subagent") == 1


def test_opencode_is_asked_to_carry_on_where_it_outlives_the_turn(repo):
    set_up(repo, "opencode", stop=True)
    program, asked = PROGRAMS["opencode"](repo), Event()
    repo.store().create("Page the search")

    def script():
        yield
        if "Take the ready task #1" in (yield "Done.").text:
            asked.set()

    with ScriptedModel({"PROMPT": script()}) as model, program.serving(model.url) as address:
        program.run([*program.arguments("PROMPT", model.url), "--attach", address], model.url)
        assert asked.wait(60)


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_the_plugin_is_valid_and_once_installed_briefs_a_session(repo, host):
    program, folder = PROGRAMS[host](repo), repo.run("plugin", host).strip()
    steps = {
        "claude": [
            ["plugin", "validate", "--strict", folder],
            ["plugin", "validate", "--strict", f"{folder}/.claude-plugin/plugin.json"],
            ["plugin", "marketplace", "add", folder],
            ["plugin", "install", "devtwin@devtwin"],
        ],
        "gemini": [
            ["extensions", "validate", folder],
            ["extensions", "install", folder, "--consent"],
        ],
    }
    for step in steps[host]:
        done = program.call(*step)
        assert done.returncode == 0, done.stdout + done.stderr
    heard = []

    def script():
        heard.append((yield))
        yield from program.find_tools()
        yield Use("add_task", {"title": "From the plugin"})

    allowed = ["--allowed-tools", "mcp_devtwin_add_task"] if host == "gemini" else []
    program.play({"PROMPT": script()}, *allowed)
    assert heard[0].text.count("Brief for team.atlas") == 1
    assert "devtwin-record" in heard[0].text
    assert repo.titles() == ["From the plugin"]


def test_the_committed_line_is_silent_under_powershell(home):
    (entry,) = hook_entries(HOSTS["gemini"], Hook.STOP, user=False).values()
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    line = entry["hooks"][0]["command"]
    done = Clone(home).call(POWERSHELL, "-NoProfile", "-Command", line, stdin="{}", env=quiet)
    assert (done.stdout, done.stderr) == ("", "")
