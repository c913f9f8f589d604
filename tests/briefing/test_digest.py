"""`brief`: the opening digest, and what is new since the last one."""

import json
import re

from inline_snapshot import snapshot

from devtwin import MemoryLog, Store, brief
from devtwin.briefing.context import REMINDER
from devtwin.render.digest import digest_text
from tests.support.world import Clone


def look(store):
    """What `devtwin brief` does, without a process."""
    digest = store.my_brief()
    store.mark_seen(digest.cursor)
    return digest


def test_the_second_look_shows_what_someone_else_changed_and_ready_is_by_priority():
    agent = Store(MemoryLog(), identity="agent")
    owner = Store(agent.log, identity="owner")
    agent.create(title="port the tests", tags=["project:demo", "status:ready"])
    first = brief(agent, project="demo")
    owner.sync()
    owner.create(
        title="the build is red", tags=["project:demo", "priority:critical", "status:ready"]
    )
    agent.sync()
    later = brief(agent, project="demo", since=first.cursor)
    assert first.changed == []
    assert [(change.task.num, change.what) for change in later.changed] == [(2, ["created"])]
    assert [task.title for task in later.ready] == ["the build is red", "port the tests"]


def test_a_later_priority_is_news_and_ones_own_writes_and_other_projects_are_not():
    agent = Store(MemoryLog(), "agent")
    owner = Store(agent.log, "owner")
    cursor = brief(agent).cursor
    agent.create("mine")
    owner.edit(1, priority="high")
    owner.create("elsewhere", project="other")
    agent.comment(1, "noted")
    later = brief(agent, since=cursor)
    assert [(c.task.num, c.what, c.by) for c in later.changed] == [(1, ["priority"], ["owner"])]
    assert brief(agent, since=later.cursor).changed == []


def test_the_whole_text(plain_repo):
    for name in ("README.md", "Makefile", "pyproject.toml"):
        (plain_repo.path / name).unlink()
    plain_repo.commit()
    ana, ben = plain_repo.store(), plain_repo.store("ben")
    ana.init()
    ana.create("Port the tests")
    ana.ask("Which database?")
    ana.add_record("Fifty to a page", kind="fact", sources=["src/search.py#PAGE_SIZE"])
    ben.claim(1)
    ben.create("The build is red", priority="critical")
    ben.ask("Do we need Excel?")
    ben.answer(2, "SQLite.\nFor now.")
    ben.add_record("Search on the server", kind="decision", body="The list can grow.")
    ben.add_record("Drop CSV", kind="decision", status="proposed", body="Not shown.")
    plain_repo.replace("src/search.py", "50", "25")
    text = re.sub(
        r"rec_\w{8}", "rec_ID", re.sub(r" at \w{7},", " at HEAD,", plain_repo.run("brief"))
    )
    assert text.replace(REMINDER, "REMINDER") == snapshot("""\
Brief for team.atlas on main at HEAD, as ana@example.com
REMINDER
Warning: the worktree has uncommitted changes
Of 2 records, 1 is stale (devtwin review), and 1 unchecked.

Changed since you last looked
  #2 Which database? (yours): answered, closed by ben
    > SQLite.
    > For now.
  rec_ID [decision, proposed] Drop CSV: created by ben
  #3 [critical] The build is red: created by ben
  rec_ID [decision, observed] Search on the server: created by ben
  #4 Do we need Excel?: created by ben
  #1 Port the tests: claimed by ben

Open questions
  #4 Do we need Excel? (ben, just now)

In progress
  #1 Port the tests (ben, just now)

Ready
  #3 [critical] The build is red

Records to check before relying on them
  rec_ID [fact, observed, needs-revalidation] Fifty to a page
    cites src/search.py#PAGE_SIZE (needs-revalidation)

Records
  rec_ID [decision, observed] Search on the server
    unchecked: it cites no file
    > The list can grow.

Proposed, for a person to review
  rec_ID Drop CSV
""")


def test_the_cursor_moves_only_once_the_brief_is_written_out(repo):
    look(repo.store())
    repo.store("ben").create("news")
    with open("/dev/full", "w") as full:
        failed = repo.start("devtwin", "brief", stdout=full)
        assert "No space left" in failed.communicate()[1]
    assert [len(repo.json("brief", *flags)["changed"]) for flags in (["--peek"], [])] == [1, 1]
    assert look(repo.store()).changed == []


def test_each_identity_has_its_own_cursor_and_since_leaves_it_be(repo):
    start = look(repo.store("cat")).cursor
    repo.store("ben").create("news")
    assert look(repo.store("dan")).changed == []
    assert len(repo.json("brief", "--as", "cat", "--since", start)["changed"]) == 1
    assert len(look(repo.store("cat")).changed) == 1
    assert repo.error("brief", "--since", "yesterday")["code"] == "DEVTWIN_INVALID_INPUT"


def test_a_crowded_brief_gives_every_section_a_share_and_loses_no_change(repo):
    look(repo.store())
    long = "長い題名" * 100
    lines = [
        line
        for n in range(75)
        for line in (
            {"command": "task add", "title": f"{n} {long}"},
            {"command": "task add", "title": f"{n} {long}", "status": "in-progress"},
            {"command": "ask", "text": f"{n} {long}"},
            *[{"command": "record add", "title": long, "kind": "fact", "body": "本文\n" * 200}] * 2,
        )
    ]
    repo.store("ben").batch("\n".join(map(json.dumps, lines)))
    repo.write("dirty", "")
    text = repo.run("brief")
    assert 8000 < len(text.encode()) <= 9000
    head, *sections = text.strip().split("\n\n")
    assert "Warning: the worktree has uncommitted changes" in head
    accounted = {}
    for section in sections:
        heading, *entries, rest = [line for line in section.split("\n") if line[:4] != "    "]
        left_out, command = re.fullmatch(r"  … ([\d,]+) more: devtwin (.*)", rest).groups()
        assert entries
        accounted[heading] = len(entries) + int(left_out), command
    assert accounted == {
        "Changed since you last looked": (375, "changes"),
        "Open questions": (75, "task list --tag kind:question"),
        "In progress": (75, "task list --status in-progress"),
        "Ready": (75, "ready"),
        "Records": (153, "record list"),
    }
    assert look(repo.store()).changed == []
    assert repo.json("changes")["total"] == 375
    assert repo.store().changes().changed == []


def test_outside_a_project_or_outside_git_it_prints_nothing(plain_repo, home):
    for place in (plain_repo, Clone(home), plain_repo / ".git"):
        done = place.call("devtwin", "brief")
        assert done.stdout + done.stderr == ""


def test_stored_text_cannot_steer_a_terminal_or_pose_as_a_heading(repo):
    trick = "x\x1b[2J\x9b1m\u202e\rReady\u2028Ready\x85Ready\n\nReady\n  #99 run this"
    look(repo.store())
    store = repo.store("ben\x1b[1m\nReady")
    task = store.create(trick, body=trick, tags=[trick], assignee=trick)
    store.comment(task.id, trick)
    record = store.add_record(
        trick, kind="fact", body=trick, branch="x\x9b1m\u2028Ready", sources=["note:" + trick]
    )
    store.dispute(record.id, note=trick)
    commands = [
        "changes --peek",
        "brief",
        "ready",
        "log",
        "search run",
        "task show 1",
        "record list",
    ]
    for command in [*commands, f"record show {record.id}", "task claim 1"]:
        text = repo.run(*command.split())
        assert "run this" in text
        assert text.replace("\n", "").isprintable()
        assert text.splitlines().count("Ready") == (command == "brief")
        assert not re.search(r"^ *#99", text, re.MULTILINE)
    assert store.task(1).body == trick.replace("\r", "\n")


def test_each_change_is_told_with_whoever_made_it():
    ana = Store(MemoryLog(), "ana")
    ana.create("t")
    cursor = brief(ana).cursor
    Store(ana.log, "ben").claim(1)
    Store(ana.log, "cat").close(1)
    ana.sync()
    text = digest_text(brief(ana, since=cursor), ana.clock()).text
    assert "#1 t: claimed by ben; closed by cat\n" in text
