"""Start-up is most of a command's time, so the usual commands must not load what is heavy."""

import re

import pytest

from tests.support.agents import wired

NEVER = {"cattrs", "tree_sitter", "rich", "mcp", "yaml", "jinja2", "markdown_it", "starlette"}
ONLY_TO_WRITE = {"dulwich", "devtwin.model.events"}


def loaded(repo, *args, stdin=""):
    report = repo.call("devtwin", *args, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = set(re.findall(r"(?m)\| +([\w.]+)$", report))
    assert "devtwin.cli.start" in modules
    return modules


@pytest.fixture
def busy(repo):
    store = repo.store()
    store.add_record("On the server", kind="decision", sources=["src/search.py#search"])
    store.create("Page the search")
    return repo


@pytest.mark.parametrize("command", ["brief", "ready", "record list", "check"])
def test_a_second_read_of_an_unchanged_board_opens_no_git_object(busy, command):
    busy.run(*command.split())
    assert loaded(busy, *command.split()) & (NEVER | ONLY_TO_WRITE) == set()


@pytest.mark.parametrize("command", ["task add Other", "task claim 1", "search page", "why src"])
def test_a_write_or_a_search_loads_no_heavy_package(busy, command):
    busy.run("check")
    assert loaded(busy, *command.split()) & NEVER == set()


def test_news_of_tasks_is_read_without_opening_a_git_object(busy):
    busy.run("brief")
    busy.store("ben").comment(1, "Mind the last page")
    assert loaded(busy, "brief", "--peek") & (NEVER | {"dulwich"}) == set()
    assert "Mind the last page" in busy.run("brief")


def test_a_hook_does_not_open_the_board_for_writes_to_the_tasks_of_others(busy):
    agent = wired(busy)
    others = [busy.store("ben"), busy.worktree("next").store("ana+claude@next-3f2a")]
    agent.start()
    assert agent.use("src/search.py")
    for other in others:
        task = other.create("Export the rows").id
        other.claim(task)
        other.close(task)
    payload = agent.payload(1, tool_name="Read", tool_input={"file_path": "src/search.py"})
    assert "attrs" not in loaded(busy, "brief", "--after-tool", stdin=payload)
    busy.run("task", "edit", "1", "--assignee", "Claude")
    busy.store("ben").create("Import the rows")
    assert "#1 Page the search" in agent.prompt()


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        (
            "brief",
            {"argparse", "shutil", "inspect", "hashlib", "devtwin.search.index"},
        ),
        ("search page", {"argparse", "inspect", "hashlib"}),
        ("check", {"devtwin.evidence.syntax.reading", "devtwin.evidence.tracing"}),
        ("why src", {"devtwin.evidence.syntax.reading", "devtwin.evidence.tracing"}),
    ],
)
def test_a_second_read_loads_no_part_that_it_has_no_use_for(busy, command, spared):
    busy.run(*command.split())
    assert loaded(busy, *command.split()) & spared == set()


def test_news_comes_from_git_if_the_safety_copy_is_damaged(busy):
    busy.run("brief")
    busy.store("ben").comment(1, "Mind the last page")
    busy.replace(".git/devtwin/own.log", "Mind the last page", "Mind the next page")
    assert "Mind the last page" in busy.run("brief")


def test_a_commit_that_leaves_the_cited_files_alone_opens_no_git_object(busy):
    busy.store().add_record("All of it", kind="fact", sources=["src/search.py"])
    busy.run("brief")
    busy.write("notes.txt", "Nothing cites this.\n")
    busy.commit()
    assert "dulwich" not in loaded(busy, "brief")
    busy.write("src/search.py", "def search():\n    return []\n")
    busy.commit()
    records = busy.json("brief")["context"]["records"]
    labels = {record["title"]: record["freshness"] for record in records}
    assert labels["All of it"] == labels["On the server"] == "needs-revalidation"
