"""How cited content is recognised in another file. A silent hook asks, so this loads no attrs."""

from zlib import crc32

from devtwin.evidence.lines import normal
from devtwin.model.ids import sha256


def marks_in(data: bytes | None) -> set[int | str]:
    """What a record's card would show, had its content moved into this file."""
    if not (data := normal(data or b"")):
        return set()
    return {sha256(data)[:8], *map(crc32, data.removesuffix(b"\n").split(b"\n"))}
