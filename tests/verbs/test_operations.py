"""Each interface offers the whole of every operation, or names here what it leaves out."""

import inspect
import re

import pytest

from devtwin import Store
from devtwin.mcp.calls import TOOLS
from devtwin.verbs.operations import OPERATIONS
from devtwin.web.buttons import BUTTONS
from tests.support import reference
from tests.support.web_server import web_server

NOT_ON_THE_COMMAND_LINE = {
    "answer": {"confirm"},  # `record confirm` follows it; the web does both at once.
    "record supersede": {"title"},  # These two are gathered from its loose words.
    "search": {"text"},
}
NOT_IN_MCP = {
    "task claim": {"next"},  # Leaving the task out says so.
    "answer": {"confirm"},  # Only a person confirms.
    "sync": {"accept_url", "accept_board"},  # Only a person decides where the board goes.
    "changes": {"since"},  # `brief` takes it.
    "why": {"limit"},  # A result has a fixed size, and pages.
}
NO_TOOL = {"record confirm", "board", "check", "log", "handoff"}
#: The page whose forms offer each operation. Task 1 is claimed, 2 in review and 3 a question.
ON_THE_WEB = {
    "task add": "tasks/new",
    "task edit": "tasks/1/edit",
    "task comment": "tasks/1",
    "task release": "tasks/1",
    "task close": "",
    "answer": "",
    "record add": "records/new",
    "record supersede": "records/{record}/supersede",
    "record confirm": "records/{record}",
    "record dispute": "records/{record}",
    "record retire": "records/{record}",
    "record restore": "records/{record}",
    "record promote": "records/{record}",
    "record share": "records/{record}",
    "record revalidate": "",
    "brief": "brief",
    "board": "board",
    "task list": "tasks?parent=1",
    "task show": "tasks/1",
    "task tree": "tree",
    "record list": "records",
    "record show": "records/{record}",
    "search": "search",
    "log": "activity",
    "review": "",
    "sync": "",
}
#: A page gives these itself: the item that it shows, what was seen of it, and the place in a list.
GIVEN_BY_A_PAGE = {"task", "record", "limit", "offset"}
GIVEN_BY_A_PAGE |= {"expect_hash", "expect_hashes", "expect_version"}
NOT_ON_THE_WEB = {
    "task add": {"project"},  # Each project has its own pages.
    "task edit": {"project", "untag", "unblock"},  # What is deleted from a list is removed.
    "task release": {"rivals", "keep"},  # A conflict's card has a button for each claimant.
    "answer": {"confirm"},  # A person's decision is always confirmed.
    "record supersede": {"targets", "by"},  # Cards of rivals and near-duplicates send these.
    "brief": {"since", "about", "paths"},  # "For" takes words, a path or a task.
    "board": {"tags"},  # One at a time, as `tag`.
    "task list": {"tags", "closed"},  # The status Open leaves closed ones out.
    "search": {"text", "only", "kind", "status", "tags", "past"},  # One field, over everything.
    "sync": {"accept_url", "accept_board"},  # Where the board goes is decided in a terminal.
}
NO_PAGE = {
    *("task claim", "task reopen"),  # The status menu does both, and a refusal has their button.
    *("ask", "changes", "ready", "handoff", "brief --base", "record draft"),  # For agents and CI.
    *("why", "check"),  # The records' filter by path, and the inbox, show the same.
}


def test_the_command_line():
    options = {c.name: {each.name for each in c.parameters} for c in reference.commands()}
    lacking = {
        name: each.parameters.keys() - options[name.partition(" --")[0]]
        for name, each in OPERATIONS.items()
    }
    assert {name: each for name, each in lacking.items() if each} == NOT_ON_THE_COMMAND_LINE


def test_mcp():
    offered = {}
    for adapter in (adapter for tool in TOOLS.values() for adapter in tool.adapters):
        names = (each.name for each in adapter.parameters.values())
        offered.setdefault(adapter.operation, set()).update(names)
    assert OPERATIONS.keys() - offered.keys() == NO_TOOL
    lacking = {name: OPERATIONS[name].parameters.keys() - each for name, each in offered.items()}
    assert {name: each for name, each in lacking.items() if each} == NOT_IN_MCP


def test_the_web(repo):
    store = repo.store()
    for status in ("in-progress", "review"):
        store.create("Port the tests", status=status)
    store.ask("Tabs?")
    record = store.add_record("Search is paged", kind="fact", sources=["src/search.py"])
    (repo.path / "src/search.py").unlink()
    with web_server(repo) as server:
        paths = {name: path.format(record=record.id) for name, path in ON_THE_WEB.items()}
        pages = {path: server.get(path) for path in set(paths.values())}
    assert OPERATIONS.keys() - ON_THE_WEB.keys() == NO_PAGE
    assert BUTTONS.keys() <= OPERATIONS.keys()
    fields = {name: set(re.findall(r' name="(\w+)"', pages[path])) for name, path in paths.items()}
    lacking = {
        name: OPERATIONS[name].parameters.keys() - offered - GIVEN_BY_A_PAGE
        for name, offered in fields.items()
    }
    assert {name: each for name, each in lacking.items() if each} == NOT_ON_THE_WEB


def test_the_library():
    methods = {inspect.unwrap(each) for each in vars(Store).values() if callable(each)}
    assert [
        name for name, each in OPERATIONS.items() if inspect.unwrap(each.verb) not in methods
    ] == []


@pytest.mark.parametrize("name", [name for name, each in OPERATIONS.items() if each.step])
def test_a_batch(name):
    operation = OPERATIONS[name]
    inspect.signature(operation.step).bind("session", **dict.fromkeys(operation.parameters))


def test_a_batch_claims_by_tag_and_supersedes_by_an_existing_record(repo):
    store = repo.store()
    old, new = (store.add_record(title, kind="fact") for title in ("Old", "New"))
    store.create("First")
    store.create("Tagged", tags=["ci"])
    claimed, kept = store.batch(
        '{"command":"task claim","next":true,"tag":["ci"]}\n'
        f'{{"command":"record supersede","target":["{old.id}"],"by":"{new.id}"}}'
    ).items
    assert (claimed.title, claimed.status, kept.id) == ("Tagged", "in-progress", new.id)
    assert store.record(old.id).superseded_by == (new.id,)
