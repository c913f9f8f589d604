"""Every command is documented, and its examples run."""

import shutil

import pytest

from devtwin import __version__
from devtwin.cli import app, helping
from devtwin.cli.call import UsageError
from devtwin.cli.parsing import parse
from tests.support import reference
from tests.support.world import ROOT, Clone

# These serve until they are stopped, read other tools' files or ask; their own tests run them.
_RUN_ELSEWHERE = ("web", "mcp", "import", "pre-push", "purge")


def test_the_reference_is_what_the_help_says():
    assert reference.PATH.read_text() == reference.reference(), "run `make reference`"


def test_every_command_has_an_example_of_itself_and_the_common_options():
    for command in reference.commands():
        assert command.examples, command.name
        assert all(command.name in example for example in command.examples)
        assert f"Usage: devtwin {command.name} " in helping.help_text(command)
        if command.function:
            assert command.options.keys() >= {"--cwd", "--scope", "--pilot", "--as", "--json"}


def test_every_example_runs(team, tmp_path):
    (ana,) = team.clones(1)
    store = ana.store()
    shutil.copy(ROOT / "fixtures" / "atlas-plan.jsonl", ana.path / "plan.jsonl")
    store.batch(ana.read("plan.jsonl"))
    store.ask("Do we still support Python 3.9?")
    record = store.list_records(kind="decision").items[0]
    limited = store.add_record("Only here", kind="fact", branch="main")
    for number, command in enumerate(reference.commands()):
        if command.function and not command.name.startswith(_RUN_ELSEWHERE):
            copy = Clone(shutil.copytree(ana.path, tmp_path / str(number)))
            if command.name == "record draft":
                copy.replace("src/search.py", "if wanted in", "if wanted not in")
            chosen = limited if command.name == "record promote" else record
            for example in command.examples:
                copy.paste("devtwin " + example.replace("rec_9431", chosen.id))


def test_version(plain_repo):
    assert plain_repo.run("--version") == f"devtwin {__version__}\n"


def test_bash_completes_commands_and_values(plain_repo):
    def completed(*words):
        script = f"""
            eval "$(devtwin completion bash)"
            COMP_WORDS=(devtwin {" ".join(words)}) COMP_CWORD={len(words)}
            _devtwin_completion devtwin; echo "${{COMPREPLY[@]}}"
        """
        return plain_repo.call("bash", "-c", script).stdout.split()

    assert completed("task", "cl") == ["claim", "close"]
    assert completed("record", "add", "x", "--kind", "co") == ["constraint", "command"]
    assert completed("record", "add", "x", "--kind", "=", "fa") == ["fact"]
    assert completed("task", "add", "--bo") == ["--body", "--body-file"]
    assert completed("setup", "co") == ["codex", "copilot"]


def parsed(line):
    return parse(*app.find(line.split()))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("task add --body -x --due=-3d title", {"title": "title", "body": "-x", "due": "-3d"}),
        ("task add --body --help -- --json", {"title": "--json", "body": "--help"}),
        ("task add --body -- --tag=-- x", {"title": "x", "body": "--", "tags": ("--",)}),
        ("task comment 1 -- --", {"task": "1", "text": "--"}),
        ("task close 1 --comment a=b 2", {"task": ("1", "2"), "comment": "a=b"}),
        ("task comment 1 --as ben -", {"task": "1", "text": "-", "actor": "ben"}),
        ("task claim --tag a --next --tag=b", {"task": None, "tags": ("a", "b"), "next": True}),
        ("log --limit 0", {"item": None, "limit": 0, "offset": 0, "as_json": False}),
        ("handoff --json", {"items": (), "tasks": (), "as_json": True}),
        ("export -ofile", {"output": "file", "format": "jsonl"}),
        ("init --no-sync", {"sync": False}),
        ("init", {"sync": None}),
        ("setup Claude", {"host": "claude"}),
    ],
)
def test_options_stand_anywhere_and_take_any_value(line, expected):
    assert parsed(line).items() >= expected.items()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("task add x --block 1", "No such option '--block'. Did you mean --blocked-by?"),
        ("task add x --body", "--body needs a value"),
        ("task show 1 -- --", "unexpected argument '--'"),
        ("record add", "required: TITLE, --kind"),
        ("ready --limit -1", "--limit takes a whole number, 0 or more"),
        ("ready --json=no", "--json"),
        ("web --port 70000", "from 0 to 65535"),
        ("setup vim", "'vim'"),
    ],
)
def test_a_mistake_in_the_words_is_named(line, cause):
    with pytest.raises(UsageError) as refusal:
        parsed(line)
    assert cause in str(refusal.value)


def test_an_option_before_the_command_is_told_where_it_goes(plain_repo):
    done = plain_repo.call("devtwin", "task", "--cwd", ".", "list", status=2)
    assert "'--cwd' goes after the command's name" in done.stderr


def test_text_of_several_words_may_start_with_a_dash(repo):
    assert repo.json("task", "add", "--force is ignored")["title"] == "--force is ignored"
    repo.run("task", "comment", "1", "- one\n- two")
    assert repo.json("task", "show", "1")["comments"][0]["text"] == "- one\n- two"
