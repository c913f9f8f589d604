"""Width and colour, on a terminal only."""

import os
from contextlib import AbstractContextManager
from typing import TextIO

from devtwin.render.style import Style, styled


def terminal_width() -> int | None:
    if not os.isatty(1):
        return None
    columns = os.environ.get("COLUMNS", "")
    return (int(columns) if columns.isdecimal() else os.get_terminal_size(1).columns) or None


def style_of(stream: TextIO) -> AbstractContextManager[None]:
    """What is rendered within it suits that stream."""
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return styled(Style(colour=is_wanted and stream.isatty()))


def print_text(text: str, stream: TextIO) -> None:
    if text:
        print(text, file=stream, flush=True)
