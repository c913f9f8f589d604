import os
import pty
import shutil
from contextlib import suppress

import pytest

from devtwin.cli.command import DECLARED
from devtwin.model.errors import DevtwinError
from devtwin.transfer.readers import github
from devtwin.transfer.readers.discovery import import_commands
from tests.support import reference
from tests.support.importing import EXAMPLES, bring


@pytest.fixture
def moving_in(repo):
    shutil.copytree(EXAMPLES, repo.path, dirs_exist_ok=True)
    return repo


def test_the_report_accounts_for_every_item_and_the_status_tells_of_a_failure(moving_in):
    moving_in.write(".beads/issues.jsonl", moving_in.read(".beads/issues.jsonl") + "{oops\n")

    assert moving_in.run("import", "beads", ".beads", status=1) == (
        "Imported 4 tasks and 1 record from beads, with 1 new comment: "
        "5 created, 2 skipped, 1 failed.\n\n"
        "Skipped\n  1 deleted: at-4\n  1 ephemeral: at-wisp-1\n\n"
        "Links that lead nowhere, and were left out\n"
        "  .beads/issues.jsonl:3: at-2 is blocked by at-99\n\n"
        "Failed (fix these and import again)\n"
        "  .beads/issues.jsonl:8: not valid JSON "
        "(Expecting property name enclosed in double quotes at column 2)\n"
    )


def test_every_example_runs(moving_in):
    importers = [each for each in reference.commands() if each.name.startswith("import ")]
    examples = (f"devtwin {example}" for each in importers for example in each.examples)
    said = [moving_in.paste(example).split()[0] for example in examples]

    assert said == ["Imported"] * 5
    assert github.FIELDS in DECLARED["import github"].text


def test_a_terminal_shows_progress(moving_in):
    ours, theirs = pty.openpty()
    process = moving_in.start(
        "devtwin", "import", "beads", ".beads", stderr=theirs, env={"TERM": "xterm"}
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while piece := os.read(ours, 4096):
            shown += piece
    os.close(ours)

    assert process.communicate()[0].startswith("Imported 4 tasks")
    assert b"Reading" in shown and b"Saving" in shown


@pytest.mark.parametrize(
    ("tool", "path", "said", "remedy"),
    [
        ("beads", "issues.json", "looks like a file from github", "github issues.json"),
        (
            "github",
            ".beads/issues.jsonl",
            "looks like a file from beads",
            "beads .beads/issues.jsonl",
        ),
        (
            "devtwin",
            ".beads/issues.jsonl",
            "looks like a file from beads",
            "beads .beads/issues.jsonl",
        ),
        ("beads", "README.md", "is not an export of beads (line 1: not valid JSON", None),
        ("beads", "utf16.json", "save the file as UTF-8", None),
        ("github", "utf16.json", "save the file as UTF-8", None),
        ("github", "src", "is not a list of GitHub issues", None),
        ("devtwin", "src", "it is a folder", None),
        ("backlog", "docs", "is not a Backlog.md folder", None),
        ("backlog", "README.md", "is not a Backlog.md folder", None),
        ("adr", "src", "holds no decision record", None),
        ("adr", "README.md", "holds no decision record", None),
        ("adr", "nowhere", "does not exist", None),
    ],
)
def test_a_file_of_the_wrong_kind_is_refused(moving_in, tool, path, said, remedy):
    moving_in.write("utf16.json", '{"id":"a","number":1,"title":"x"}'.encode("utf-16"))
    with pytest.raises(DevtwinError) as refused:
        bring(moving_in, tool, path)

    assert said in refused.value.message
    assert refused.value.remedy == (remedy and f"devtwin import {remedy}")


def test_init_prints_a_command_for_each_thing_it_finds(plain_repo):
    shutil.copytree(EXAMPLES, plain_repo.path, dirs_exist_ok=True)

    assert plain_repo.json("init")["imports"] == [
        "devtwin import beads .beads",
        "devtwin import backlog backlog",
        "devtwin import adr docs/adr",
    ]


def test_folders_that_other_tools_name_are_found_but_none_outside(plain_repo):
    plain_repo.write(".adr-dir", "my notes\n")
    plain_repo.write(
        ".log4brains.yml", "project:\n  adrFolder: ./web/adr\n  x:\n  - adrFolder: ..\n"
    )
    for name in ("my notes/0001-a.md", "web/adr/0001-a.md", ".beads/beads.db"):
        plain_repo.write(name, "x")

    assert import_commands(str(plain_repo.path), str(plain_repo.path / "src")) == (
        "bd export --include-memories -o ../.beads/issues.jsonl && devtwin import beads ../.beads",
        "devtwin import adr '../my notes'",
        "devtwin import adr ../web/adr",
    )
