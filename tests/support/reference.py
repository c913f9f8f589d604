"""Writes docs/commands.md from the commands' own help."""

import textwrap

from devtwin.cli import app, helping
from devtwin.cli.command import COMMON_OPTIONS, DECLARED
from tests.support.world import ROOT

PATH = ROOT / "docs" / "commands.md"
_INTRODUCTION = """\
# Commands

<!-- Generated from the commands' help by `make reference`. -->

Every command takes these options after its name. [The guide](guide.md#scripts) describes the JSON
and the exit status.
"""


def commands(parent=DECLARED[""]):
    """Every command and group, parents first."""
    for command in app.members(parent).values():
        yield command
        yield from commands(command)


def _table(options):
    rows = helping.option_rows(options)
    lines = ["| `{}` | {} |".format(*(cell.replace("|", "\\|") for cell in row)) for row in rows]
    return "\n".join(["| Option | |", "|---|---|", *lines]) if lines else ""


def _section(command):
    paragraphs = helping.paragraphs(command)
    prose = [f"```\n{textwrap.dedent(p)}\n```" if p[0] == " " else p for p in paragraphs]
    example = "\n".join(["```sh", *(f"devtwin {each}" for each in command.examples), "```"])
    heading = f"## `{helping.usage(command)}`"
    return "\n\n".join(filter(None, [heading, *prose, _table(command.own), example]))


def reference():
    sections = (_section(each) for each in commands() if each.function)
    return "\n\n".join([_INTRODUCTION.strip(), _table(COMMON_OPTIONS), *sections]) + "\n"


if __name__ == "__main__":
    PATH.write_text(reference())
