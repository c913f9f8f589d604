"""How cited content is recognised in another file. A silent hook asks, so this loads no attrs."""

import json
from collections.abc import Set
from contextlib import suppress
from zlib import crc32

from devtwin.evidence.lines import normal
from devtwin.model.ids import sha256

#: A file of the clone's own. A formatter can leave moved code without any of its marks.
HOMES = "homes.jsonl"


def marks_in(data: bytes | None) -> set[int | str]:
    """What a record's card would show, had its content moved into this file."""
    if not (data := normal(data or b"")):
        return set()
    return {sha256(data)[:8], *map(crc32, data.removesuffix(b"\n").split(b"\n"))}


def known_homes(file: str) -> set[tuple[str, str]]:
    """Each cited path, with a file in which a check has found its content."""
    with suppress(OSError, ValueError, TypeError), open(file, "rb") as lines:
        return {(cited, home) for cited, home in json.load(lines)}
    return set()


def note_homes(file: str, found: Set[tuple[str, str]]) -> None:
    from devtwin.store.locking import replace_file

    if not (known := known_homes(file)).issuperset(found):
        with suppress(OSError):
            replace_file(file, [json.dumps(sorted(known.union(found))).encode()])
