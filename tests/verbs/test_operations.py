"""Each interface offers the whole of every operation, or names here what it leaves out."""

import inspect

import pytest

from devtwin import Store
from devtwin.mcp.calls import TOOLS
from devtwin.verbs.operations import OPERATIONS
from tests.support import reference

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
NO_TOOL = {"record confirm", "board", "task tree", "check", "log", "handoff"}


def test_the_command_line():
    options = {
        context.command_path.removeprefix("devtwin "): {
            each.name for each in context.command.params
        }
        for context in reference.commands()
    }
    lacking = {
        name: each.parameters.keys() - options[name.partition(" --")[0]]
        for name, each in OPERATIONS.items()
    }
    assert {name: each for name, each in lacking.items() if each} == NOT_ON_THE_COMMAND_LINE


def test_mcp():
    offered = {}
    for offer in (offer for tool in TOOLS.values() for offer in tool.offers):
        names = (each.name for each in offer.parameters.values())
        offered.setdefault(offer.operation, set()).update(names)
    assert OPERATIONS.keys() - offered.keys() == NO_TOOL
    lacking = {name: OPERATIONS[name].parameters.keys() - each for name, each in offered.items()}
    assert {name: each for name, each in lacking.items() if each} == NOT_IN_MCP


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
