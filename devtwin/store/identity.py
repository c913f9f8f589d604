"""Tells this clone's board from another project's that a fetch has brought.

Two trees are of one board if they share an entry, or a file that names a remote of the board.
"""

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from devtwin.git.repository import LOG_REF
from devtwin.model.ids import sha256
from devtwin.store.locking import replace_file
from devtwin.store.log import File, Tips

if TYPE_CHECKING:
    from devtwin.git.objects import Objects
    from devtwin.store.git_log import GitLog

#: The identity files that name where the board was put, and the first commit of its code.
REMOTES, ROOTS = "identity/remotes", "identity/roots"
_OWN_TIPS = "own-tips"
_MOST_OWN_TIPS = 8
_DEPTH = 8


def remote_file(place: str) -> dict[str, bytes]:
    """A hash, since the address may be a path on someone's disk."""
    return _file(REMOTES, {"remote": sha256(place.encode(errors="replace"))})


def root_file(commit: str) -> dict[str, bytes]:
    return _file(ROOTS, {"root": commit})


def _file(folder: str, content: dict[str, str]) -> dict[str, bytes]:
    data = json.dumps(content, separators=(",", ":")).encode() + b"\n"
    return {f"{folder}/{sha256(data)}.json": data}


def files_in(log: "GitLog", tip: str, folder: str) -> list[File]:
    from devtwin.store.trees import listing

    entries = listing(log.objects, _folder(log, tip, folder)).items()
    return [File(f"{folder}/{name}", entry.id) for name, entry in entries if entry.is_file]


def _folder(log: "GitLog", tip: str, path: str) -> str:
    from devtwin.store.trees import listing

    tree = log.objects.tree_of(tip)
    for name in path.split("/"):
        entry = listing(log.objects, tree).get(name)
        tree = entry.id if entry and entry.is_tree else ""
    return tree


def _overlap(
    objects: "Objects", one: str, other: str, seen: set[tuple[str, str]], depth: int
) -> bool:
    from devtwin.store.trees import listing

    if not depth or (one, other) in seen:
        return False
    seen.add((one, other))
    theirs = listing(objects, other)
    return any(
        _overlap(objects, entry.id, twin.id, seen, depth - 1)
        if entry.is_tree and twin.is_tree
        else entry == twin
        for name, entry in listing(objects, one).items()
        if (twin := theirs.get(name))
    )


def is_stranger(log: "GitLog", local: str, tip: str) -> bool:
    """Whether a fetched tip holds a board that nothing ties to the local one."""
    from devtwin.git.objects import MissingObjectError

    try:
        if not all(log.is_board(each) and _folder(log, each, "log") for each in (local, tip)):
            return False
        pairs = ((_folder(log, local, each), _folder(log, tip, each)) for each in (REMOTES, "log"))
        return not any(_overlap(log.objects, *trees, set(), _DEPTH) for trees in pairs)
    except MissingObjectError:
        return False


def without_strangers(log: "GitLog", tips: Tips) -> Tips:
    """The answer is kept, so that reading an unchanged board opens no object."""
    local = tips.get(LOG_REF)
    fetched = set(tips.values()) - {local}
    if not local or not fetched or not (unknown := fetched - set(_own_tips(log))):
        return tips
    strangers = {tip for tip in unknown if is_stranger(log, local, tip)}
    with suppress(OSError):
        adopt(log, *unknown - strangers)
    return {ref: tip for ref, tip in tips.items() if tip not in strangers}


def adopt(log: "GitLog", *tips: str) -> None:
    """Count those fetched tips as part of this board."""
    if tips:
        kept = [*_own_tips(log)[-_MOST_OWN_TIPS:], *tips]
        replace_file(log.repository.local_file(_OWN_TIPS), ["\n".join(kept).encode()])


def _own_tips(log: "GitLog") -> list[str]:
    with suppress(OSError), open(log.repository.local_file(_OWN_TIPS), errors="replace") as file:
        return file.read().split()
    return []
