"""Who restored which entries from an export.

A restored entry keeps its bytes, and so its author and time. A file beside it says who brought
it, so that a brief can sum the restore up instead of telling all its history as news.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from devtwin.model import limits
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.log import File, Log

VIA = "import devtwin"
_FOLDER = "restores/"
_ENTRIES_PER_FILE = 20_000


def restore_files(actor: str, entry_paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    hashes = [name[1] for name in map(layout.entry_name, entry_paths) if name]
    for start in range(0, len(hashes), _ENTRIES_PER_FILE):
        said = {"actor": actor, "entries": hashes[start : start + _ENTRIES_PER_FILE]}
        data = json.dumps(said, separators=(",", ":")).encode() + b"\n"
        yield f"{_FOLDER}{sha256(data)}.json", data


def restorers(log: Log, files: Iterable[File]) -> dict[str, str]:
    """Each restored entry's hash, to who restored it. A file that makes no sense says nothing."""
    found: dict[str, str] = {}
    for file in sorted(file for file in files if file.path.startswith(_FOLDER)):
        try:
            said = json.loads(log.read(file) or b"")
        except (ValueError, RecursionError):
            continue
        match said:
            case {"actor": str(actor), "entries": list(entries)}:
                name = actor[: limits.NAME_CHARACTERS]
                found |= {entry: name for entry in entries if isinstance(entry, str)}
    return found
