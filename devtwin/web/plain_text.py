"""Much stored text was not written as Markdown. These keep a paragraph's tokens true to it."""

import re
from itertools import pairwise

from markdown_it.token import Token

# Editors wrap at 72 or more columns, so a shorter line was ended on purpose.
_WRAPPED_WIDTH = 60
_LABEL = re.compile(r"\(?\w{1,2}\) |[\w-]+(?: \w+)?: ")
# Emphasis does not start right after code such as `a`, `b()` or `src/`.
_CODE_BEFORE = re.compile(r"[A-Za-z0-9)\]/.=]")
_CODE_AFTER = re.compile(r"[A-Za-z0-9/]|\.\w")


def keep_operators(tokens: list[Token]) -> None:
    """`a*0.99, b()*4` and `__init__` are not emphasis."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before, after = _text_at(tokens, start - 1)[-1:], _text_at(tokens, index + 1)
            is_name = index == start + 2 and _text_at(tokens, start + 1).isidentifier()
            if (
                _CODE_BEFORE.match(before)
                or (token.markup == "*" and _CODE_AFTER.match(after))
                or (token.markup == "__" and is_name)
            ):
                for each in (tokens[start], token):
                    each.type, each.content, each.nesting = "text", each.markup, 0


def _text_at(tokens: list[Token], index: int) -> str:
    return (
        tokens[index].content if 0 <= index < len(tokens) and tokens[index].type == "text" else ""
    )


def join_wrapped_lines(tokens: list[Token]) -> None:
    """A line's end stays a break, unless it is only where the text was wrapped."""
    breaks = [n for n, token in enumerate(tokens) if token.type in ("softbreak", "hardbreak")]
    edges = pairwise([-1, *breaks, len(tokens)])
    lines = ["".join(map(_as_typed, tokens[start + 1 : end])) for start, end in edges]
    for index, (line, following) in zip(breaks, pairwise(lines), strict=True):
        is_full = len(line) + len(following.partition(" ")[0]) >= _WRAPPED_WIDTH
        goes_on = following[:1].islower() and len(line) >= _WRAPPED_WIDTH // 2
        if _LABEL.match(following) or not (is_full or goes_on):
            tokens[index].type = "hardbreak"


def _as_typed(token: Token) -> str:
    return token.content + str(token.attrs.get("href", ""))
