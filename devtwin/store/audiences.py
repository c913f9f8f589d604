"""Whom each of this clone's latest writes may concern, so that others' hooks need not look.

A write that may concern anyone is not listed. That, or a line that is lost, leaves a gap, and at a
gap a hook opens the board.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

FILE = "audiences.jsonl"
_MOST_BYTES = 32 * 1024


class Audience(NamedTuple):
    old_tip: str
    new_tip: str
    #: In lower case, those for whom the write may be news.
    names: list[str]
    #: It concerns whoever opens one of these paths, or a file with one of these marks of content.
    paths: list[str]
    marks: list[int | str]


def post(path: str, audience: Audience) -> None:
    with suppress(OSError), open(path, "ab", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > _MOST_BYTES:
            file.truncate(0)
        file.write(json.dumps(audience).encode() + b"\n")


def between(path: str, old_tip: str, new_tip: str) -> list[Audience] | None:
    """Those of the writes that lead from one tip to the other, latest first. None at a gap."""
    found: list[Audience] = []
    if new_tip != old_tip:
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            for line in reversed(json.loads(b"[%s]" % b",".join(file))):
                if (write := Audience(*line)).new_tip == new_tip != old_tip:
                    found.append(write)
                    new_tip = write.old_tip
    return found if new_tip == old_tip else None
