"""Code and diffs as lines for a template to show."""

import re
from functools import cache, lru_cache
from itertools import groupby, takewhile
from operator import eq
from os.path import basename
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from devtwin.model.text import inert

_HEADER = re.compile(r"(?:\A|\n)--- .*\n\+\+\+ (.*)\n@@ .*\n")
_COLOURS = {
    Comment: "comment",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    Name.Function: "name",
    Name.Class: "name",
}
_KINDS = {"+": "added", "-": "removed", " ": "same"}


class DiffLine(NamedTuple):
    #: `added`, `removed`, `same` or `note`.
    kind: str
    html: Markup


@lru_cache(maxsize=128)
def coloured(code: str, path: str) -> list[Markup]:
    lines: list[list[str]] = [[]]
    for token, text in _lexer(basename(path)).get_tokens(inert(code)):
        colour = next((name for kind, name in _COLOURS.items() if token[: len(kind)] == kind), None)
        for index, part in enumerate(text.split("\n")):
            lines += [[]] if index else []
            span = Markup('<span class="{}">{}</span>')
            lines[-1].append(span.format(colour, part) if colour and part else part)
    return [Markup().join(parts) for parts in lines[: code.count("\n") + 1]]


def _lexer(name: str) -> Lexer:
    languages = _languages()
    language = languages.get(name) or languages.get("*." + name.rpartition(".")[2])
    return get_lexer_by_name(language, stripnl=False) if language else TextLexer(stripnl=False)


@cache
def _languages() -> dict[str, str]:
    """Pygments' own look-up compiles a thousand patterns and scans for plug-ins."""
    known = [(names[0], files) for _, names, files, _ in get_all_lexers(plugins=False) if names]
    return {pattern: name for name, files in reversed(known) for pattern in files}


def diff_lines(diff: str) -> list[DiffLine]:
    """A unified diff. The first header is left out, and a later one names what follows it."""
    remark, *parts = _HEADER.split(inert(diff))
    shown = [DiffLine("note", escape(line)) for line in remark.split("\n") if remark]
    for name, hunks in zip(parts[::2], parts[1::2], strict=True):
        shown += [DiffLine("note", escape(name))] if shown else []
        shown += _hunk_lines(hunks)
    return shown


def _hunk_lines(hunks: str) -> list[DiffLine]:
    """Where a line replaces another, the change is marked."""
    runs = [(sign, list(run)) for sign, run in groupby(hunks.split("\n"), lambda line: line[:1])]
    shown = []
    for index, (sign, run) in enumerate(runs):
        beside = index + {"-": 1, "+": -1}.get(sign, 0)
        other_sign, others = runs[beside] if 0 <= beside < len(runs) else ("", [])
        paired = {sign, other_sign} == {"+", "-"} and len(others) == len(run)
        for line, other in zip(run, others if paired else run, strict=True):
            if sign in _KINDS:
                shown.append(DiffLine(_KINDS[sign], _marked(line[1:], other[1:])))
            else:
                shown.append(DiffLine("note", escape("⋯" if sign == "@" else line)))
    return shown


def _marked(line: str, other: str) -> Markup:
    words, others = (re.findall(r"\w+|.", each) for each in (line, other))
    start = _alike(words, others)
    end = len(words) - _alike(words[start:][::-1], others[start:][::-1])
    before, changed, after = map("".join, (words[:start], words[start:end], words[end:]))
    if changed and (before + after).strip():
        return Markup("{}<mark>{}</mark>{}").format(before, changed, after)
    return escape(line)


def _alike(words: list[str], others: list[str]) -> int:
    """How many words both start with."""
    return len(list(takewhile(bool, map(eq, words, others))))
