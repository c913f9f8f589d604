"""From the words after a command's name to its arguments."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NoReturn

from devtwin.cli.call import UsageError
from devtwin.cli.command import Command

HELP = ("-h", "--help")
# argparse drops a value that is two dashes. It gets this instead, which no command line can hold.
_DASHES = "\0"


def parse(command: Command, words: list[str]) -> dict[str, Any] | None:
    """The value of every parameter. None if the words ask for help."""
    options, arguments = _sorted_out(command, words)
    if not set(options).isdisjoint(HELP):
        return None
    values = {each.name: each.default for each in command.parameters}
    # Words that can mean only one thing, as in `task close 1 --json`, need no parser to be loaded.
    switches = {flag: each.name for flag, each in command.options.items() if not each.settings}
    if switches.keys() >= set(options) and (given := _lone(command, arguments)) is not None:
        return values | given | {switches[flag]: True for flag in options}
    return values | _parsed(command, [*options, "--", *arguments] if arguments else options)


def _lone(command: Command, arguments: list[str]) -> dict[str, Any] | None:
    """The arguments by name, if there is only one to give and it takes them as they are."""
    if not arguments:
        return None if any(each.is_required for each in command.parameters) else {}
    takers = [each for each in command.parameters if each.is_required or not each.flags]
    if len(takers) != 1 or takers[0].settings.keys() != {"nargs"}:
        return None
    if takers[0].settings["nargs"] in ("+", "*"):
        return {takers[0].name: _restored(arguments)}
    return None if arguments[1:] else {takers[0].name: _restored(arguments[0])}


def _sorted_out(command: Command, words: list[str]) -> tuple[list[str], list[str]]:
    """Each option joined to its value, and the other words.

    Left to itself, argparse refuses a value that starts with a dash, and an option that stands
    between two arguments.
    """
    options: list[str] = []
    arguments: list[str] = []
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        if word == "--":
            arguments += map(_hidden, rest)
        elif word == "-" or not word.startswith("-"):
            arguments.append(word)
        elif flag in command.options and command.options[flag].metavar:
            if (given := value if equals else next(rest, None)) is None:
                raise UsageError(f"{flag} needs a value")
            options.append(f"{flag}={_hidden(given)}")
        elif word in HELP or flag in command.options or word[:2] in command.options:
            options.append(word)
        elif any(map(str.isspace, flag)):
            # No option has a space in its name: it is text, such as "- first item".
            arguments.append(word)
        else:
            raise no_such("option", flag, command.options)
    return options, arguments


def _hidden(word: str) -> str:
    return _DASHES if word == "--" else word


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restored, value))
    return "--" if value == _DASHES else value


def _parsed(command: Command, words: list[str]) -> dict[str, Any]:
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(message)

    # It formats no help, and finding the terminal's width would load shutil.
    formatter = partial(argparse.HelpFormatter, width=100)
    parser = Parser(argument_default=argparse.SUPPRESS, formatter_class=formatter, add_help=False)
    for each in command.parameters:
        shape: dict[str, Any] = (
            {"metavar": each.metavar} if each.metavar else {"action": "store_true"}
        )
        parser.add_argument(*each.flags, dest=each.name, **shape | each.settings)
    found, extra = parser.parse_known_args(words)
    if extra := [_restored(word) for word in extra if word != "--"]:
        raise UsageError(f"unexpected argument {extra[0]!r}; put text of several words in quotes")
    return {name: _restored(value) for name, value in vars(found).items()}


def no_such(what: str, typed: str, known: Iterable[str]) -> UsageError:
    from difflib import get_close_matches

    guess = "".join(f" Did you mean {each}?" for each in get_close_matches(typed, list(known), 1))
    return UsageError(f"No such {what} {typed[:60]!r}.{guess}")
