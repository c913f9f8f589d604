"""Rules for stored values. Typed input and fetched data meet the same ones."""

import re

from devtwin.model import limits
from devtwin.model.errors import invalid

_ID = re.compile(r"(?:tsk|rec|com)_[0-9a-f]{24}")
HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NAME = re.compile(r"\w[\w.-]{0,199}")

_ESCAPING_PARTS = {"", ".", "..", ".git"}


def require(holds: object, what: str, value: object) -> None:
    if not holds:
        raise invalid(f"{str(value)[:60]!r} is not a valid {what}")


def check_ids(prefix: str, *ids: str) -> None:
    limits.check_names("link", ids)
    for value in ids:
        require(value.startswith(prefix) and _ID.fullmatch(value), "id", value)


def check_name(name: str, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise invalid(f"{name[:60]!r} is not a valid {what}; use letters, digits, '.', '_' and '-'")


def check_path(path: str) -> None:
    """A stored path is relative, stays inside the repository, and out of git's own folder."""
    parts = path.lower().split("/")
    inside = _ESCAPING_PARTS.isdisjoint(parts) and "\0" not in path
    require(inside and len(path) <= limits.REFERENCE_CHARACTERS, "path in the repository", path)
