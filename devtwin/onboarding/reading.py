"""Finds the files that matter by name, and turns their bytes into text."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from devtwin.model.errors import BadLineError
from devtwin.model.text import decoded, unix_lines
from devtwin.onboarding.observation import Files

FILE_BYTES = 1024 * 1024

Parsed = TypeVar("Parsed")


def _documents(stem: str, *folders: str) -> tuple[str, ...]:
    endings = (".md", ".markdown", ".rst", ".txt", "")
    return tuple(folder + stem + ending for folder in ("", *folders) for ending in endings)


# The lower-case paths that can play each role, best first.
_ROLES = {
    "readme": _documents("readme", ".github/", "docs/"),
    "contributing": _documents("contributing", ".github/", "docs/"),
    "agents": ("agents.md",),
    "claude": ("claude.md",),
    "makefile": ("gnumakefile", "makefile"),
    "pyproject": ("pyproject.toml",),
    "setup.cfg": ("setup.cfg",),
    "setup.py": ("setup.py",),
    "pytest": ("pytest.ini",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    "node": ("package.json",),
    "rust": ("cargo.toml",),
    "go": ("go.mod",),
}


class UnreadableError(Exception):
    """A file cannot be understood. The message says why."""


def locate(names: Iterable[str]) -> dict[str, str]:
    """The path that plays each role in this project."""
    by_lower_case = {name.lower(): name for name in sorted(names, reverse=True)}
    found = {}
    for role, candidates in _ROLES.items():
        if path := next((by_lower_case[c] for c in candidates if c in by_lower_case), None):
            found[role] = path
    return found


class Reader:
    """Parses files, and notes each one that fails so that the rest can go on."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.skipped: dict[str, str] = {}

    def parse(self, path: str | None, parser: Callable[[str], Parsed]) -> Parsed | None:
        if path is None or path not in self._files:
            return None
        try:
            return parser(_text(self._files[path]))
        except UnreadableError as error:
            self.skipped[path] = str(error)
        except RecursionError:
            self.skipped[path] = "it is nested too deeply"
        return None


def _text(data: bytes) -> str:
    if len(data) > FILE_BYTES:
        raise UnreadableError("it is larger than the limit of 1 MiB")
    try:
        return unix_lines(decoded(data))
    except BadLineError as error:
        raise UnreadableError(f"line {error.line}: {error.message}") from None
