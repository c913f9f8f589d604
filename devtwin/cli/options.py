"""Options that several commands take."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from devtwin.cli.command import Call, Callback
from devtwin.model.limits import BODY_BYTES

Decorator = Callable[[Callback], Callback]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callback) -> Callback:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def word(
    flag: str, words: Iterable[str], lead: str = "", *names: str, **settings: Any
) -> Decorator:
    """An option with a fixed set of values. The verb checks it, so that every interface agrees."""
    return click.option(
        flag,
        *names,
        metavar=flag[2:].upper(),
        help=f"{lead}{', '.join(words)}.",
        shell_complete=lambda _context, _option, start: [w for w in words if w.startswith(start)],
        **settings,
    )


def many(flag: str, name: str, metavar: str, text: str, **settings: Any) -> Decorator:
    return click.option(
        flag, name, multiple=True, metavar=metavar, help=f"{text} Repeatable.", **settings
    )


def flag(name: str, text: str, *names: str) -> Decorator:
    return click.option(name, *names, is_flag=True, help=text)


def _count(name: str, default: int, text: str) -> Decorator:
    return click.option(name, type=click.IntRange(min=0), default=default, metavar="N", help=text)


def limit(default: int, text: str) -> Decorator:
    return _count("--limit", default, text)


def paging(size: int = 50) -> Decorator:
    return together(
        limit(size, f"Show N (default {size}; 0 for all)."),
        _count("--offset", 0, "Skip the first N."),
    )


body = together(
    click.option("--body", "--description", "body", metavar="TEXT", help="The text."),
    click.option(
        "--body-file", metavar="FILE", help="Read the text from a file, or - for standard input."
    ),
)


def given(call: Call, options: dict[str, Any]) -> dict[str, Any]:
    """The options that have a value, with the content of `--body-file` as the body."""
    if (path := options.pop("body_file", None)) is not None:
        if options.get("body") is not None:
            raise click.UsageError("give --body or --body-file, not both")
        # CRLF may double a file's size; the verb checks the text itself.
        options["body"] = call.read_text(path, 2 * BODY_BYTES + 3)
    return {name: value for name, value in options.items() if value is not None}


def pairs(typed: Sequence[str], option: str, shape: str) -> dict[str, str]:
    split = [each.partition("=") for each in typed]
    if not all(key.strip() and equals for key, equals, _ in split):
        raise click.UsageError(f"{option} takes {shape}")
    return {key.strip(): value.strip() for key, _, value in split}


def text_or_body(call: Call, text: str | None, body_options: dict[str, Any]) -> str:
    if text == "-":
        text = call.read_text(text, 2 * BODY_BYTES + 3)
    texts = [each for each in (text, given(call, body_options).get("body")) if each is not None]
    if len(texts) != 1:
        raise click.UsageError("give the text once: as TEXT, --body or --body-file")
    return texts[0]
