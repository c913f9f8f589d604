"""The tree of commands."""

import sys

from devtwin import __version__
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import COMMON_OPTIONS, DECLARED, Command, group
from devtwin.cli.parsing import HELP, no_such, parse
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError

#: By heading, the modules and the commands that each declares. Only the one that runs is imported.
SECTIONS = {
    "Start": {"init": "init", "briefs": "brief changes context"},
    "Work": {"tasks": "ready board task ask answer batch", "records": "record", "review": "review"},
    "Find": {"finding": "search why check log handoff"},
    "Share": {"sharing": "sync offer accept purge doctor deinit", "pre_push": "pre-push"},
    "Move in and out": {"transfer": "import export"},
    "Serve": {"servers": "web mcp"},
    "Set up": {
        "setup": "setup plugin",
        "personal": "project scope profile",
        "helping": "completion",
    },
}
_MODULES = {
    name: module
    for modules in SECTIONS.values()
    for module, names in modules.items()
    for name in names.split()
}
group(
    "",
    "A brief for coding agents: records, tasks and questions that live in git.",
    "init && devtwin brief",
)


def find(words: list[str]) -> tuple[Command, list[str]]:
    """The command or group that the first words name, and the words after them."""
    if not words or words[0] not in _MODULES:
        return DECLARED[""], words
    __import__(f"devtwin.cli.{_MODULES[words[0]]}")
    length = 2 if " ".join(words[:2]) in DECLARED else 1
    return DECLARED[" ".join(words[:length])], words[length:]


def members(parent: Command) -> dict[str, Command]:
    """A group's commands, by their last words."""
    if not parent.name:
        return {name: find([name])[0] for name in _MODULES}
    split = (name.partition(" ") for name in sorted(DECLARED))
    return {last: DECLARED[f"{to} {last}"] for to, _, last in split if to == parent.name and last}


def dispatch(args: list[str], repository: Repository | None) -> int:
    call = Call(repository, as_json="--json" in args)
    try:
        command, words = find(args)
        call.command = command.name
        if command.function and (values := parse(command, words)) is not None:
            for each in COMMON_OPTIONS:
                setattr(call, each.name, values.pop(each.name))
            command.function(call, **values)
        else:
            _explain(call, command, words)
    except UsageError as error:
        from devtwin.cli.helping import remedy_for

        call.as_json |= call.command.startswith("context ") and "--text" not in args
        call.report(DevtwinError(Code.USAGE, str(error), remedy=remedy_for(command, words)))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except Exception as error:
        return call.fail(error)
    return call.status


def _explain(call: Call, command: Command, words: list[str]) -> None:
    """What the words ask for, when that is no command to run."""
    if words == ["--version"] and not command.name:
        print(f"devtwin {__version__}")
        return
    from devtwin.cli import helping

    if not words:
        print(helping.help_text(command), file=sys.stderr)
        call.status = 2
    elif command.function or words[0] in HELP:
        print(helping.help_text(command))
    elif words[0] == helping.COMPLETE and not command.name:
        print(*helping.completions(*words[1:]), sep="\n")
    elif words[0].startswith("-"):
        raise UsageError(f"{words[0][:60]!r} goes after the command's name, as every option does")
    else:
        raise no_such("command", words[0], members(command))
