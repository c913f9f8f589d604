"""Keeps the hashes of purged files in this clone, if the files themselves never left it.

A file's name is its hash, and its replacement gives all its other bytes, so whoever has both can
test guesses at the erased text. The part of a tombstone that names such files is withheld: this
clone obeys it, and publishes a name only once it fetches that very file from elsewhere.
"""

import json
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

from devtwin.store import layout
from devtwin.store.git_log import WITHHELD, GitLog, split_tips
from devtwin.store.locking import replace_file
from devtwin.store.log import Tips, UnknownTipError
from devtwin.store.tombstones import Erased, Gone, tombstone_file

if TYPE_CHECKING:
    from devtwin.store.redaction import Rewriter

_ELSEWHERE = "elsewhere.txt"
_PLACES = 16**32


def note_elsewhere(log: GitLog, paths: Iterable[str]) -> None:
    """Note files that go out, or came in, by another way than the board's ref."""
    _add(log, {path for path in paths if not layout.is_private(path)} - _noted(log))


def note_fetched(log: GitLog, tips: Tips, earlier: Tips) -> None:
    """Note what the remote has, since others keep it even if the remote is wiped or replaced."""
    (_, fetched), (_, since) = split_tips(tips), split_tips(earlier)
    with suppress(UnknownTipError):
        if since:
            _add(log, [file.path for file in log.added(fetched, since)])
            return
    with suppress(UnknownTipError):
        if fetched:
            note_elsewhere(log, (file.path for file in log.added(fetched, ())))


def _add(log: GitLog, paths: Collection[str]) -> None:
    if paths:
        # Without the note, a purge still names such a file once it is fetched.
        with suppress(OSError), open(log.repository.local_file(_ELSEWHERE), "ab") as file:
            file.write("".join(f"\n{path}" for path in paths).encode(errors="replace"))


def _noted(log: GitLog) -> set[str]:
    with suppress(OSError), open(log.repository.local_file(_ELSEWHERE), "rb") as file:
        return set(file.read().decode(errors="replace").split("\n"))
    return set()


def only_here(log: GitLog, paths: Iterable[str], files: Mapping[str, bytes]) -> set[str]:
    """Those paths of the board's `files` that no one else is known to have, even by name."""
    _, fetched = split_tips(log.tips())
    heirs = (
        heir for each in Erased(files.items()).tombstones.values() for heir in each.files.values()
    )
    known = {*_noted(log), *heirs, *(file.path for file in log.added(fetched, ()))}
    return {path for path in paths if path not in known and not layout.is_private(path)}


def withhold(
    log: GitLog, rewriter: "Rewriter", paths: Collection[str], **said: object
) -> dict[str, bytes]:
    """Take the paths out of `rewriter.gone`, and return the tombstone that stands for them.

    What is withheld counts only beside that tombstone, so a purge happens whole or not at all.
    """
    for path, place in list(_new_places(rewriter, paths)):
        rewriter.replace(path, {**(rewriter.parsed(path) or {}), "was": place})
    gone: dict[str, str | None] = {}
    for original in paths:
        gone[original] = heir = rewriter.gone.pop(original)
        # A file may have been rewritten in steps, and the earlier ones still tell of the text.
        while heir in rewriter.written and heir in rewriter.gone and heir not in paths:
            gone[original] = heir = rewriter.gone.pop(heir)
    name, data = tombstone_file(**said, nonce=secrets.token_hex(16))
    parts: dict[str, Gone] = {**log.withheld(), name: gone}
    replace_file(log.repository.local_file(WITHHELD), [json.dumps(parts).encode()], durable=True)
    return {name: data}


def _new_places(rewriter: "Rewriter", paths: Collection[str]) -> Iterator[tuple[str, str]]:
    """For each replacement whose `was` is a withheld hash, a random one that sorts as it did."""
    hidden = set(filter(None, map(layout.entry_name, paths)))
    clocks, entries = {clock for clock, _ in hidden}, []
    for path in rewriter.files:
        if (name := layout.entry_name(path)) and name[0] in clocks:
            if (entry := rewriter.parsed(path)) is not None:
                was = layout.entry_name(f"log/{name[0]}-{entry.get('was')}.json")
                entries.append((was or name, path))
    for clock, group in groupby(sorted(entries), lambda each: each[0][0]):
        low, moving = 0, list[str]()
        for name, path in [*group, ((clock, f"{_PLACES:x}"), "")]:
            if name in hidden:
                moving.append(path)
                continue
            high = int(name[1], 16)
            places = sorted(low + secrets.randbelow(high - low or 1) for _ in moving)
            yield from zip(moving, (f"{place:032x}" for place in places), strict=True)
            low, moving = high, []
