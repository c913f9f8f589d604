"""Writes docs/commands.md from the commands' own help."""

import inspect

import click

from devtwin.cli.app import devtwin
from devtwin.cli.command import COMMON_OPTIONS
from tests.support.world import ROOT

PATH = ROOT / "docs" / "commands.md"
_INTRODUCTION = """\
# Commands

<!-- Generated from the commands' help by `make reference`. -->

Every command takes these options after its name. [The guide](guide.md#scripts) describes the JSON
and the exit status.
"""


def commands(context=None):
    """The context of every command and group, parents first."""
    context = context or click.Context(devtwin, info_name="devtwin")
    for name in getattr(context.command, "list_commands", lambda _: ())(context):
        below = click.Context(context.command.get_command(context, name), context, name)
        yield below
        yield from commands(below)


def examples(command):
    return [line.strip() for line in (command.epilog or "").splitlines() if "devtwin " in line]


def _table(options, context):
    rows = filter(None, (option.get_help_record(context) for option in options))
    lines = ["| `{}` | {} |".format(*(cell.replace("|", "\\|") for cell in row)) for row in rows]
    return "\n".join(["| Option | |", "|---|---|", *lines]) if lines else ""


def _section(context):
    command = context.command
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    usage = " ".join([context.command_path, *(each.make_metavar(context) for each in arguments)])
    own = [each for each in command.params if each not in COMMON_OPTIONS + arguments]
    paragraphs = inspect.cleandoc(command.help).split("\n\n")
    prose = [f"```\n{inspect.cleandoc(p[1:])}\n```" if p[0] == "\b" else p for p in paragraphs]
    example = "\n".join(["```sh", *examples(command), "```"])
    return "\n\n".join(filter(None, [f"## `{usage}`", *prose, _table(own, context), example]))


def reference():
    leaves = [each for each in commands() if not isinstance(each.command, click.Group)]
    parts = [_INTRODUCTION.strip(), _table(COMMON_OPTIONS, leaves[0]), *map(_section, leaves)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(reference())
