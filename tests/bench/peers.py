"""Backlog.md and projectmem, installed into .tools/ and given the same content."""

import json
import subprocess
import sys

from tests.bench import content
from tests.support.world import ROOT, new_repository

TOOLS = ROOT / ".tools" / "peers"
PJM = TOOLS / "pjm" / "bin" / "pjm"
QUERY = "socket"
_STATUS = {"ready": "To Do", "backlog": "To Do", "in-progress": "In Progress", "done": "Done"}


def install():
    if not PJM.exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS / "pjm"], check=True)
        subprocess.run([PJM.with_name("pip"), "install", "-q", "projectmem==0.3.4"], check=True)
    if not (TOOLS / "node_modules").exists():
        options = ("--silent", "--no-fund", "--no-audit", "--prefix", TOOLS)
        subprocess.run(["npm", "install", *options, "backlog.md@1.52.0"], check=True)


def _repository(folder):
    content.copy_source_tree(folder)
    clone = new_repository(folder, files=None)
    clone.commit("start")
    return clone


def backlog(folder, count):
    """Its jobs by devtwin's names for them, on files as its own `task create` writes them."""
    # The native binary, without the start-up time of the Node wrapper.
    (program,) = TOOLS.glob("node_modules/backlog.md-*/backlog")
    clone = _repository(folder)
    clone.call(program, "init", "library", "--defaults", "--integration-mode", "none")
    clone.call(program, "config", "set", "remoteOperations", "false")
    for task in content.tasks(count):
        fields = {
            "id": f"TASK-{task.number}",
            "title": task.title,
            "status": _STATUS[task.status],
            "assignee": [],
            "created_date": "2027-01-02 09:00",
            "labels": task.tags,
            "dependencies": [f"TASK-{task.blocker}"] if task.blocker else [],
            "priority": task.priority.replace("normal", "medium"),
        }
        body = f"<!-- SECTION:DESCRIPTION:BEGIN -->\n{task.body}\n<!-- SECTION:DESCRIPTION:END -->"
        page = _page(fields, f"## Description\n\n{body}")
        clone.write(f"backlog/tasks/task-{task.number} - Task.md", page)
    for number, note in enumerate(content.records(count // 5), 1):
        fields = {"id": f"decision-{number}", "title": note.title, "date": "2027-01-02 09:00"}
        page = _page(fields | {"status": "accepted"}, f"## Decision\n\n{note.body}")
        clone.write(f"backlog/decisions/decision-{number} - Decision.md", page)
    clone.commit("board")
    ready = [program, "task", "list", "--ready", "--plain", "--sort", "priority", "--limit", "50"]
    assert "TASK-" in clone.call(*ready).stdout
    return clone, {
        "ready": ready,
        "search": [program, "search", QUERY, "--plain", "--limit", "20"],
        "task add": [program, "task", "create", "One more"],
    }


def _page(fields, body):
    front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"---\n{front}---\n\n{body}\n"


def projectmem(folder, count):
    """Tasks become its issues, and records its decisions."""
    clone = _repository(folder)
    clone.call(PJM, "init", "--no-hooks", "--no-global", "--no-watch")
    shared = {
        "git_commit": clone.git("rev-parse", "--short", "HEAD"),
        "timestamp": "2027-01-02T09:00:00Z",
    }
    issues = (
        {
            "type": "issue",
            "issue_id": f"{task.number:04}",
            "summary": task.title,
            "notes": task.body,
        }
        for task in content.tasks(count)
    )
    decisions = (
        {"type": "decision", "summary": note.title, "notes": note.body, "location": note.path}
        for note in content.records(count // 5)
    )
    with open(clone.path / ".projectmem" / "events.jsonl", "a") as events:
        for number, event in enumerate([*issues, *decisions]):
            print(json.dumps({"id": f"evt_{number:020x}", **shared, **event}), file=events)
    assert QUERY in clone.call(PJM, "search", QUERY).stdout.lower()
    return clone, {
        "brief": [PJM, "brief"],
        "search": [PJM, "search", QUERY],
        "task add": [PJM, "log", "One more"],
    }


PEERS = {"Backlog.md": backlog, "projectmem": projectmem}
