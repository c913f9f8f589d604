"""Start-up is most of a command's time, so the usual commands must not load what is heavy."""

import re

import pytest

NEVER = {"cattrs", "tree_sitter", "rich", "mcp", "yaml", "jinja2", "markdown_it", "starlette"}
ONLY_TO_WRITE = {"dulwich", "devtwin.model.events"}


def loaded(repo, *args):
    report = repo.call("devtwin", *args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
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
