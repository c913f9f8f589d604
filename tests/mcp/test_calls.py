"""Arguments, identity, and a server that outlives changes to its repository."""

import os
import re
import shutil

import pytest

from devtwin.mcp.calls import TOOLS, as_call
from devtwin.mcp.sessions import host_of
from devtwin.model.remedy import Remedy
from tests.support.world import ROOT, new_repository

BAD_CALLS = [
    ("add_tasks", {}, "there is no tool 'add_tasks' (did you mean add_task?)"),
    ("add_task", {"title": "x", "prority": None}, "'prority' (did you mean priority?)"),
    ("add_task", {"title": ""}, "add_task needs title"),
    ("add_task", {"title": 5}, "title must be text, not 5"),
    ("add_task", {"title": "a\0b"}, "title holds a NUL character"),
    ("add_task", {"title": "x", "tags": '["a"]'}, "tags must be a list of texts"),
    ("add_task", {"title": "x", "tags": [["a"]]}, "tags must be a list of texts"),
    ("add_task", {"title": "x", "blockedBy": [1] * 1001}, "give 1,000 at most"),
    ("add_task", {"title": "x", "priority": "urgent"}, "choose from critical, high, normal, low"),
    ("add_task", {"title": "x", "body": "x" * 300_000}, "the limit is 256 KiB"),
    ("add_task", {"title": "x", "cwd": "nowhere"}, "nowhere is not a folder\n  pass cwd"),
    ("brief", {"peek": "false"}, 'peek must be true or false, not "false"'),
    ("brief", {"since": "yesterday"}, "cursor"),
    ("show", {"id": True}, "id must be text, not true"),
    ("list", {"what": "tasks", "limit": -1}, "limit must be a whole number, 0 or more"),
    ("list", {"what": "tasks", "kind": "fact"}, "tasks takes no kind"),
    ("why", {"path": "../.."}, "leads outside the repository"),
    ("claim_task", {"release": True}, "task release needs task"),
    ("add_record", {"title": "x"}, "a new record needs a kind"),
    ("add_record", {"title": "x", "kind": "fact", "status": "disputed"}, "observed, proposed"),
    ("add_record", {"title": "x", "kind": "fact", "sources": ["gone.py"]}, "gone.py"),
    ("update_record", {"record": "r", "action": "dispute"}, "dispute needs note"),
    ("update_record", {"record": "r", "action": "retire", "by": "s"}, "retire takes no by"),
]


def test_a_bad_call_names_its_fault_and_writes_nothing(agent):
    for tool, arguments, fault in BAD_CALLS:
        assert fault in agent.error(tool, **arguments)


@pytest.mark.parametrize(
    ("option", "client", "variable", "host"),
    [
        ("codex", "claude-code", "GEMINI_CLI", "codex"),
        ("Claude Code", None, None, "claude"),
        ("windsurf", "cursor-vscode", None, "windsurf"),
        ("claude", "github-copilot-developer", None, "copilot"),
        (None, "cursor-vscode", "CLAUDE_CODE_SESSION_ID", "cursor"),
        (None, "mcp", "GEMINI_CLI", "gemini"),
        (None, "Zed\n@" + "x" * 99, None, "zed-" + "x" * 28),
        ("", "編集", None, "agent"),
        (None, None, None, "agent"),
    ],
)
def test_the_host_is_always_named(option, client, variable, host):
    os.environ.update({variable: "1"} if variable else {})
    assert host_of(option, client) == host


@pytest.mark.parametrize(
    ("remedy", "call"),
    [
        (Remedy("task claim", task="1", take=True), 'claim_task {"task": "1", "force": true}'),
        (Remedy("task reopen", task="1"), 'update_task {"task": "1", "status": "ready"}'),
        (Remedy("record list", past=True), 'list {"all": true, "what": "records"}'),
        (Remedy("record show", record="rec_1"), 'show {"id": "rec_1"}'),
        (
            Remedy("record supersede", title="TITLE", targets=["rec_1"]),
            'add_record {"title": "TITLE", "supersedes": ["rec_1"]}',
        ),
        (
            Remedy("record supersede", targets=["rec_1"], by="rec_2"),
            'update_record {"record": "rec_1", "by": "rec_2", "action": "supersede"}',
        ),
        (Remedy("task edit", help=True), None),
        ("git fetch --unshallow", None),
    ],
)
def test_a_remedy_becomes_the_call_that_carries_it_out(remedy, call):
    assert as_call(remedy, None) == call


def test_a_repository_with_no_board_is_left_alone_until_a_person_makes_one(plain_repo, caller):
    agent = caller(plain_repo)
    writes = {
        "add_task": {"title": "x"},
        "update_task": {"task": 1, "comment": "x"},
        "add_record": {"title": "x", "supersedes": ["rec_1"]},
        "update_record": {"record": "rec_1", "action": "retire"},
    }
    for tool, arguments in writes.items():
        assert agent.error(tool, **arguments).endswith("yet\n  the user can run: devtwin init")
    assert not (plain_repo.path / ".git/devtwin/lock").exists()
    plain_repo.store().init()
    assert agent.call("add_task", title="x") == "Added #1 x"


def test_a_warm_board_survives_gc_a_lost_checkpoint_and_a_new_clone_in_its_place(atlas, agent):
    agent.call("add_task", title="before")
    atlas.store().create("packed")
    atlas.git("gc", "-q", "--prune=now")
    shutil.rmtree(atlas.path / ".git/devtwin")
    assert agent.call("add_task", title="after") == "Added #6 after"
    assert "#5 [ready] packed" in agent.call("search", text="packed")
    shutil.rmtree(atlas.path)
    new_repository(atlas.path).store().init()
    assert agent.call("add_task", title="anew") == "Added #1 anew"
    assert atlas.titles() == ["anew"]
    atlas.git("fsck", "--strict")


def test_a_write_behind_a_stuck_writer_gives_up_and_the_server_goes_on(atlas, agent, monkeypatch):
    monkeypatch.setattr("devtwin.mcp.sessions._LOCK_SECONDS", 0)
    with atlas.store().log.lock():
        assert agent.error("add_task", title="x").startswith("DEVTWIN_BUSY")
        assert "Tasks 1-3 of 3" in agent.call("list", what="tasks")
    assert agent.call("add_task", title="x") == "Added #4 x"


def test_one_server_keeps_two_repositories_apart(atlas, agent, tmp_path):
    other = new_repository(tmp_path / "other")
    other.store().init()
    assert agent.call("add_task", title="there", cwd=str(other.path)) == "Added #1 there"
    assert agent.call("add_task", title="here") == "Added #4 here"
    assert other.titles() == ["there"]


def test_the_manual_lists_every_tool_with_its_arguments():
    manual = (ROOT / "docs/mcp.md").read_text()
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|.*\|.*\|$", manual, re.MULTILINE))
    for name, tool in TOOLS.items():
        arguments = [key for key in tool.definition["inputSchema"]["properties"] if key != "cwd"]
        assert re.findall(r"`(\w+)`", rows[name]) == arguments
