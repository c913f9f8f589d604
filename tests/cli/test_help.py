"""Every command is documented, and its examples run."""

import shutil

import click

from devtwin import __version__
from tests.support import reference
from tests.support.world import ROOT, Clone

# These serve until they are stopped, read other tools' files or ask; their own tests run them.
_RUN_ELSEWHERE = (
    "devtwin web",
    "devtwin mcp",
    "devtwin import",
    "devtwin pre-push",
    "devtwin purge",
)


def test_the_reference_is_what_the_help_says():
    assert reference.PATH.read_text() == reference.reference(), "run `make reference`"


def test_every_command_has_an_example_of_itself_and_the_common_options():
    for context in reference.commands():
        examples = reference.examples(context.command)
        assert examples, context.command_path
        assert all(context.command_path in example for example in examples)
        if not isinstance(context.command, click.Group):
            flags = {flag for each in context.command.params for flag in each.opts}
            assert flags >= {"--cwd", "--scope", "--pilot", "--as", "--json"}, context.command_path


def test_every_example_runs(team, tmp_path):
    (ana,) = team.clones(1)
    store = ana.store()
    shutil.copy(ROOT / "fixtures" / "atlas-plan.jsonl", ana.path / "plan.jsonl")
    store.batch(ana.read("plan.jsonl"))
    store.ask("Do we still support Python 3.9?")
    record = store.list_records(kind="decision").items[0]
    limited = store.add_record("Only here", kind="fact", branch="main")
    leaves = [each for each in reference.commands() if not isinstance(each.command, click.Group)]
    for number, context in enumerate(leaves):
        if not context.command_path.startswith(_RUN_ELSEWHERE):
            copy = Clone(shutil.copytree(ana.path, tmp_path / str(number)))
            if context.command_path == "devtwin record draft":
                copy.replace("src/search.py", "if wanted in", "if wanted not in")
            chosen = limited if context.command_path == "devtwin record promote" else record
            for example in reference.examples(context.command):
                copy.paste(example.replace("rec_9431", chosen.id))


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
