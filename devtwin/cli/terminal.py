"""Width and colour, on a terminal only."""

import os
import re
from typing import TextIO

_RED, _GREEN, _YELLOW, _CYAN, _BOLD, _DIM = "31", "32", "33", "36", "1", "2"
_STYLES = (
    (r"^ *\| \+.*", _GREEN),
    (r"^ *\| -.*", _RED),
    (r"^ *[>|](?: .*|$)|^ *… .*", _DIM),
    (r"^error:|^problem\b|\b(?:critical|disputed|source-missing)\b", _RED),
    (r"^Warning:|^note\b|\b(?:needs-revalidation|unbound-source|different-\w+)\b", _YELLOW),
    (r"^(?:ok|fixed)\b", _GREEN),
    (r"(?<!\S)#\d+(?:-[0-9a-f]+)?|\brec_[0-9a-f]+", _CYAN),
    (r"(?<=\n\n)[A-Z][^\n:.#]*(?=\n  )", _BOLD),
)


def terminal_width() -> int | None:
    if not os.isatty(1):
        return None
    columns = os.environ.get("COLUMNS", "")
    return (int(columns) if columns.isdecimal() else os.get_terminal_size(1).columns) or None


def print_text(text: str, stream: TextIO) -> None:
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        pattern = re.compile("|".join(f"({shape})" for shape, _ in _STYLES), re.MULTILINE)
        text = pattern.sub(
            lambda m: f"\x1b[{_STYLES[(m.lastindex or 1) - 1][1]}m{m[0]}\x1b[0m", text
        )
    if text:
        print(text, file=stream, flush=True)
