"""Whom each of this clone's latest writes may concern, so that others' hooks need not look.

Only a write to tasks is listed. Any other, or a line that is lost, leaves a gap, and at a gap a
hook opens the board.
"""

import json
import os
from collections.abc import Collection
from contextlib import suppress

FILE = "audiences.jsonl"
_MOST_BYTES = 32 * 1024


def post(path: str, old_tip: str, new_tip: str, audience: Collection[str]) -> None:
    with suppress(OSError), open(path, "ab", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > _MOST_BYTES:
            file.truncate(0)
        file.write(json.dumps([old_tip, new_tip, sorted(audience)]).encode() + b"\n")


def leading_to(path: str, tip: str) -> dict[str, list[str]]:
    """The tips that listed writes lead from, latest first, each with that write's audience."""
    earlier: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        for old_tip, new_tip, audience in reversed(json.loads(b"[%s]" % b",".join(file))):
            if new_tip == tip:
                tip, earlier[old_tip] = old_tip, list(audience)
    return earlier
