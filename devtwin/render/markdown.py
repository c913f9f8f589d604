"""Stored text in Markdown: fenced or escaped, so that it stays text."""

import re

from devtwin.model.text import inert, inline


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(text: str, language: str = "text") -> str:
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{inert(text).strip(chr(10))}\n{fence}"


def code(text: str) -> str:
    """One line of stored text as a code span."""
    ticks = _ticks(text, 1)
    return f"{ticks} {inline(text)} {ticks}" if "`" in text else f"`{inline(text)}`"


def escaped(text: str) -> str:
    """One line of stored text that Markdown shows as it is."""
    return re.sub(r"([\\`*\[\]<>|&~])", r"\\\1", inline(text))
