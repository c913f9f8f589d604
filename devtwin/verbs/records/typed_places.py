"""A place in the repository as people type it: `path`, `path:10-40` or `path#Symbol`."""

import os
import re

from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.limits import REFERENCE_CHARACTERS, check_names
from devtwin.model.source import Source

_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?")


def split_place(repository: Repository, typed: str) -> Source:
    """The path, from the repository's root, and the lines or symbol that were typed after it."""
    if "\0" in typed or not typed.strip():
        raise invalid(f"{typed!r} is not a path")
    check_names("path", [typed], REFERENCE_CHARACTERS)
    name, lines, symbol = typed, None, None
    if not os.path.lexists(os.path.join(repository.cwd, typed)):
        if match := _LINES.fullmatch(typed):
            name, lines = match[1], (int(match[2]), int(match[3] or match[2]))
        elif "#" in typed:
            # A folder may be called C#, and a heading may hold one too.
            cuts = [place for place, letter in enumerate(typed) if letter == "#"]
            files = (c for c in cuts if os.path.isfile(os.path.join(repository.cwd, typed[:c])))
            cut = next(files, cuts[0])
            name, symbol = typed[:cut], typed[cut + 1 :].strip()
    path = repository.relative(name)
    if path is None:
        raise DevtwinError(
            Code.SOURCE_OUTSIDE,
            f"{name} leads outside the repository; cite a file in it, or use url: or note:",
        )
    return Source("file", path, lines=lines, symbol=symbol or None)
