"""Whatever state the repository is in, each hook ends, with status 0."""

import json
import os

import pytest

from devtwin.store.locking import locked

HOOKS = {"start": (), "stop": ("--stop",), "file": ("--after-tool",)}


@pytest.fixture
def cited(repo):
    repo.store().create("ready")
    repo.store().add_record("cited", kind="fact", sources=["src/search.py"])
    return repo


def answers(repo, **env):
    """What each hook says. One that waited would run into the harness's own timeout."""
    tool = {"tool_name": "Read", "tool_input": {"file_path": str(repo.path / "src/search.py")}}
    payload = json.dumps({"session_id": "s", "cwd": str(repo.path), "source": "startup", **tool})
    return {
        name: repo.run("brief", "--hook", "claude", *flags, stdin=payload, env=env)
        for name, flags in HOOKS.items()
    }


def test_all_three_answer_with_the_lock_held_and_a_remote_that_never_would(cited, tmp_path):
    os.mkfifo(stalled := tmp_path / "stalled")
    cited.git("remote", "add", "origin", "ssh://stalled/atlas")
    cited.git("config", "core.sshCommand", f"cat {stalled} #")
    with locked(str(cited.path / ".git/devtwin/lock")):
        assert all(answers(cited).values())


def test_all_three_answer_where_no_local_file_can_be_written(cited):
    # A file where the folder should be stops root too, which permissions would not.
    (cited.path / ".git/devtwin").rename(cited.path / ".git/elsewhere")
    cited.write(".git/devtwin", "")
    assert all(answers(cited).values())


def test_all_three_are_silent_when_switched_off(cited):
    assert not any(answers(cited, DEVTWIN_HOOKS="off").values())


def test_the_stop_goes_through_after_a_question_from_the_same_shell(cited):
    payload = '{"stop_hook_active":false}'
    assert "block" in cited.run("brief", "--stop", stdin=payload)
    cited.run("ask", "Which one?")
    assert cited.run("brief", "--stop", stdin=payload) == ""


def test_five_hundred_long_records_fit_every_hosts_cap_after_the_warnings(cited):
    line = {
        "command": "record add",
        "title": "長い題名" * 50,
        "kind": "fact",
        "body": "本文\n" * 200,
    }
    cited.store().batch((json.dumps(line) + "\n") * 500)
    cited.write("dirty", "")
    for host in ("claude", "codex", "gemini", "cursor", "copilot"):
        answer = json.loads(cited.run("brief", "--hook", host, stdin="{}", env={"LC_ALL": "C"}))
        text = list(answer.get("hookSpecificOutput", answer).values())[-1]
        assert 6000 < len(text.encode()) <= 9000
        assert text.split("\n")[2].startswith("Warning:") and "長い" in text
        assert " more: devtwin record list" in text
