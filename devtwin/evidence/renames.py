"""Pairs files that have left one folder with files of the same name that have come to another."""

from collections.abc import Iterable


class Renames:
    """Files are paired by the longest ending that their paths share. In doubt, they are not."""

    def __init__(self, gone: Iterable[str], new: Iterable[str]) -> None:
        self._gone, self._new = _by_ending(gone), _by_ending(new)

    def new_path(self, path: str) -> str | None:
        ending = next((each for each in _endings(path) if each in self._new), "")
        gone, new = self._gone.get(ending, []), self._new.get(ending, [])
        # `a.py` and `b/a.py` may have moved together, and the second has its own longer ending.
        return _shallowest(new) if len(gone) == len(new) and _shallowest(gone) == path else None


def _endings(path: str) -> list[str]:
    """The longest first: `a/b.py`, then `b.py`."""
    steps = path.split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    """Each list has its shallowest paths first."""
    found: dict[str, list[str]] = {}
    for path in sorted(paths, key=_depth):
        for ending in _endings(path):
            found.setdefault(ending, []).append(path)
    return found


def _depth(path: str) -> int:
    return path.count("/")


def _shallowest(paths: list[str]) -> str | None:
    is_alone = len(paths) == 1 or (paths and _depth(paths[0]) < _depth(paths[1]))
    return paths[0] if is_alone else None
