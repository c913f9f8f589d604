"""The tree of commands."""

import importlib
import sys

import click

from devtwin import __version__
from devtwin.cli.call import Call
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError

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
        call.report(DevtwinError(Code.USAGE, message, remedy=remedy))
        return 2
    except click.Abort:
        return 130
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except Exception as error:
        return call.fail(error)
    return call.status
