"""Where things stand in the log's tree. Each path is named after its content."""

import json
import re
from collections.abc import Set

from devtwin.model.ids import sha256

FORMAT_VERSION = 2
FORMAT_PATH = "format.json"
FORMAT_FILE = b'{"version":%d}\n' % FORMAT_VERSION

#: What comes before the path of a file that stays in this clone. No commit has such a path.
PRIVATE = "private/"
TOMBSTONES = "erased"

_ENTRY = r"log/(?:.*/)?([0-9]{1,100})-([0-9a-f]{32})\.json"


def entry_path(clock: int, data: bytes) -> str:
    # A hundred clocks to a folder keeps the trees that each write rewrites small.
    digits = f"{clock:010}"
    return f"log/{digits[:-4]}/{digits[-4:-2]}/{digits}-{sha256(data)[:32]}.json"


def record_path(record_hash: str) -> str:
    return f"records/{record_hash[:2]}/{record_hash}.json"


def is_board(root: Set[str]) -> bool:
    """Whether a tree with these names at its root is a board. A later format may add others."""
    return root <= {FORMAT_PATH, "log", "records"} or root >= {FORMAT_PATH, "log"}


def is_private(path: str) -> bool:
    return path.startswith(PRIVATE)


def is_tombstone(path: str) -> bool:
    return path.removeprefix(PRIVATE).startswith(TOMBSTONES + "/")


def is_entry(path: str) -> bool:
    return path.startswith("log/")


def entry_name(path: str) -> tuple[int, str] | None:
    """The clock and hash that an entry's path states."""
    match = re.fullmatch(_ENTRY, path)
    return (int(match[1]), match[2]) if match else None


def is_genuine(path: str, data: bytes) -> bool:
    """Whether this is the content that the path is named after."""
    named = path.rpartition("/")[2].removesuffix(".json").rpartition("-")[2]
    return len(named) >= 32 and sha256(data).startswith(named)


def is_salted(data: bytes) -> bool:
    """Inside a JSON string the quotes would be escaped, so this finds only a field."""
    return b'"salt":' in data


def format_version(data: bytes) -> int | None:
    try:
        version = json.loads(data[:4096])["version"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return version if type(version) is int else None
