"""The kinds of arguments and options, and the options that several commands take."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import Callback, Parameter
from devtwin.model.limits import BODY_BYTES

Decorator = Callable[[Callback], Callback]
# CRLF may double a file's size; the verb checks the text itself.
_BODY_FILE_BYTES = 2 * BODY_BYTES + 3


def argument(name: str, usage: str = "", **settings: Any) -> Parameter:
    """`usage` shows it in the help, and says how many it takes: `ID`, `[ID]`, `ID...`, `[ID]...`"""
    usage = usage or name.upper()
    if usage.endswith("..."):
        return Parameter(name, (), usage, default=(), nargs="*" if usage[0] == "[" else "+")
    return Parameter(name, (), usage, nargs="?" if usage[0] == "[" else None, **settings)


def choice(name: str, words: Iterable[str]) -> Parameter:
    return argument(name, f"{{{'|'.join(words)}}}", choices=words, type=str.lower)


def option(flags: str, metavar: str | None, text: str, name: str = "", **more: Any) -> Parameter:
    """The function takes it under `name`, or else under that of its first flag."""
    spellings = flags.split()
    return Parameter(name or spellings[0][2:].replace("-", "_"), spellings, metavar, text, **more)


def flag(flags: str, text: str, name: str = "") -> Parameter:
    return option(flags, None, text, name, default=False)


def word(flag: str, words: Iterable[str], lead: str = "", name: str = "", **more: Any) -> Parameter:
    """An option with a fixed set of values. The verb checks it, so that every interface agrees."""
    return option(flag, flag[2:].upper(), f"{lead}{', '.join(words)}.", name, words=words, **more)


def many(flag: str, name: str, metavar: str, text: str, **more: Any) -> Parameter:
    return option(flag, metavar, f"{text} Repeatable.", name, default=(), action="append", **more)


def number(flag: str, default: int | None, text: str, most: int | None = None) -> Parameter:
    def checked(typed: str) -> int:
        if not typed.strip().isdecimal() or (most and int(typed) > most):
            bounds = f"from 0 to {most}" if most else "0 or more"
            raise UsageError(f"{flag} takes a whole number, {bounds}, not {typed[:40]!r}")
        return int(typed)

    return option(flag, "N", text, default=default, type=checked)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callback) -> Callback:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def paging(size: int = 50) -> Decorator:
    return together(
        number("--limit", size, f"Show N (default {size}; 0 for all)."),
        number("--offset", 0, "Skip the first N."),
    )


body = together(
    option("--body --description", "TEXT", "The text."),
    option("--body-file", "FILE", "Read the text from a file, or - for standard input."),
)


def given(call: Call, options: dict[str, Any]) -> dict[str, Any]:
    """The options that have a value, with the content of `--body-file` as the body."""
    if (path := options.pop("body_file", None)) is not None:
        if options.get("body") is not None:
            raise UsageError("give --body or --body-file, not both")
        options["body"] = call.read_text(path, _BODY_FILE_BYTES)
    return {name: value for name, value in options.items() if value is not None}


def pairs(typed: Sequence[str], option: str, shape: str) -> dict[str, str]:
    split = [each.partition("=") for each in typed]
    if not all(key.strip() and equals for key, equals, _ in split):
        raise UsageError(f"{option} takes {shape}")
    return {key.strip(): value.strip() for key, _, value in split}


def text_or_body(call: Call, text: str | None, body_options: dict[str, Any]) -> str:
    if text == "-":
        text = call.read_text(text, _BODY_FILE_BYTES)
    texts = [each for each in (text, given(call, body_options).get("body")) if each is not None]
    if len(texts) != 1:
        raise UsageError("give the text once: as TEXT, --body or --body-file")
    return texts[0]
