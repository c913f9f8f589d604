"""Makes a command of a function, with the options that all commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from devtwin.cli.call import Call

__all__ = ["COMMON_OPTIONS", "Call", "Callback", "command", "group"]

Callback = Callable[..., None]


def _epilog(examples: tuple[str, ...]) -> str:
    return "\b\nExample:\n" + "\n".join(f"  devtwin {example}" for example in examples)


def group(name: str, summary: str, *examples: str) -> click.Group:
    return click.Group(name, help=summary, epilog=_epilog(examples))


def command(
    name: str, *examples: str, within: click.Group | None = None
) -> Callable[[Callback], click.Command]:
    """The function gets a Call, then its own options. Its docstring is the help."""

    def decorate(function: Callback) -> click.Command:
        @wraps(function)
        def callback(**options: Any) -> None:
            context = click.get_current_context()
            call: Call = context.obj
            call.command = context.command_path.removeprefix("devtwin ")
            call.cwd, call.scope, call.pilot, call.actor, call.as_json = (
                options.pop(option.name or "") for option in COMMON_OPTIONS
            )
            function(call, **options)

        made = click.command(name, epilog=_epilog(examples))(callback)
        made.params += COMMON_OPTIONS
        if within:
            within.add_command(made)
        return made

    return decorate


COMMON_OPTIONS = [
    click.Option(["--cwd"], metavar="DIR", help="Act as if run in this folder."),
    click.Option(["--scope"], metavar="S", help="The scope [DEVTWIN_SCOPE]."),
    click.Option(["--pilot"], metavar="FILE", help="Your personal settings [DEVTWIN_PILOT]."),
    click.Option(["--as", "actor"], metavar="ACTOR", help="Who is acting [DEVTWIN_ACTOR]."),
    click.Option(["--json", "as_json"], is_flag=True, help="Print one line of JSON."),
]
