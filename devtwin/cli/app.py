"""The tree of commands, and what becomes of an error."""

import importlib
import os
import sys
from contextlib import suppress

import click

from devtwin import __version__
from devtwin.cli.command import Call, print_json
from devtwin.cli.terminal import print_text, style_of
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError, explained
from devtwin.model.remedy import Remedy
from devtwin.render.errors import error_text

#: Each command and the module that defines it. Only the one that runs is imported.
COMMANDS = {
    "Start": {"init": "projects", "brief": "briefs", "changes": "briefs", "context": "briefs"},
    "Work": {
        "ready": "task_lists",
        "board": "board",
        "web": "web",
        "task": "tasks",
        "ask": "questions",
        "answer": "questions",
        "record": "records",
        "review": "review",
        "batch": "batch",
    },
    "Find": {
        "search": "finding",
        "why": "finding",
        "check": "finding",
        "log": "finding",
        "handoff": "finding",
    },
    "Share": {
        "sync": "sharing",
        "offer": "offers",
        "accept": "offers",
        "purge": "purge",
        "doctor": "sharing",
        "deinit": "sharing",
        "pre-push": "pre_push",
    },
    "Move in and out": {"import": "transfer", "export": "transfer"},
    "Set up": {
        "setup": "setup",
        "plugin": "setup",
        "mcp": "mcp",
        "project": "projects",
        "scope": "personal",
        "profile": "personal",
        "completion": "completion",
    },
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"devtwin.cli.{_MODULES[cmd_name]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(each for each in commands if each.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(66)) for c in commands])


@click.group(
    "devtwin",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  devtwin init && devtwin brief",
)
@click.version_option(__version__, prog_name="devtwin", message="%(prog)s %(version)s")
def devtwin() -> None:
    """A brief for coding agents: records, tasks and questions that live in git."""


def dispatch(args: list[str], repository: Repository | None) -> int:
    call = Call(repository, as_json="--json" in args)
    try:
        devtwin.main(args, "devtwin", standalone_mode=False, obj=call)
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message(), file=sys.stderr)
        return 2
    except click.UsageError as error:
        from devtwin.cli.guesses import message_and_remedy

        call.command = error.ctx.command_path.removeprefix("devtwin").strip() if error.ctx else ""
        call.as_json |= call.command.startswith("context ") and "--text" not in args
        message, remedy = message_and_remedy(error, args)
        _report(call, DevtwinError(Code.USAGE, message, remedy=remedy))
        return 2
    except click.Abort:
        return 130
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except Exception as error:
        failure = explained(error)
        if failure.code == Code.INTERNAL and os.environ.get("DEVTWIN_DEBUG"):
            raise
        _report(call, _for_here(call, failure))
        return 1
    return call.status


def _for_here(call: Call, error: DevtwinError) -> DevtwinError:
    """A remedy must work when pasted where the failed command was typed."""
    remedy = error.remedy
    if isinstance(remedy, Remedy) and not remedy.arguments.keys() & {"repo", "help"}:
        given = {"cwd": call.cwd or None, "scope": call.scope or None, "as": call.actor or None}
        error.remedy = error.details["remedy"] = remedy.with_arguments(**given)
    return error


def _report(call: Call, error: DevtwinError) -> None:
    with suppress(OSError):
        if call.as_json:
            failure = {"code": error.code, "message": error.message, "details": error.details}
            print_json({"ok": False, "command": call.command, "error": failure})
        else:
            with style_of(sys.stderr):
                print_text(error_text(error), sys.stderr)
