"""The dead references in a repository's guides for agents, at a cost that a brief can bear."""

import os
import re

from attrs import evolve

from devtwin.git.worktree import Worktree
from devtwin.model.project import FOLDER_GUIDES, RULE_FOLDERS, RULE_SUFFIXES
from devtwin.model.values import frozen
from devtwin.posix import file_stamp
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

_GUIDES = (
    *FOLDER_GUIDES,
    *(f"{folder}/**/*{suffix}" for folder in RULE_FOLDERS for suffix in RULE_SUFFIXES),
    ".cursorrules",
    ".github/copilot-instructions.md",
)
_MOST_GUIDES = 200
_SECONDS = 1.5
_MOST_TRIES = 3


@frozen
class _Finding:
    """The names that a search found dead, and all that would have to change for that to."""

    head: str | None
    #: Each guide's size and time.
    guides: dict[str, str]
    #: Whether each named path was there.
    paths: dict[str, bool]
    #: A file that holds each living symbol.
    symbol_homes: dict[str, str]
    dead: tuple[str, ...]
    #: How many searches in a row ran out of time.
    cut_short: int = 0


def guides_in(worktree: Worktree) -> list[str]:
    patterns = (f":(top,glob)**/{pattern}" for pattern in _GUIDES)
    listed = worktree.repository.run("ls-files", "-z", "--full-name", "--", *patterns).out
    return sorted(set(listed.split("\0")[:-1]))[:_MOST_GUIDES]


def dead_in_guides(worktree: Worktree, cache: Checkpoint) -> tuple[str, ...]:
    """The names alone. It searches again only if something that they rest on has changed."""
    table, root = Table(cache, "findings", 1, _Finding), worktree.repository.root
    found = kept = table.get(root)
    is_same_head = kept and kept.head == worktree.head
    files = list(kept.guides) if kept and is_same_head else guides_in(worktree)
    guides = {file: file_stamp(os.path.join(root, file)) for file in files}
    # A new commit may bring a dead symbol back, in any file.
    if not (found and found.guides == guides and _holds(worktree, found)) or (
        not is_same_head and found.dead and _came_back(worktree, found)
    ):
        found = _search(worktree, guides)
    elif 0 < found.cut_short < _MOST_TRIES:
        found = _search(worktree, guides, found.cut_short)
    if (found := evolve(found, head=worktree.head)) != kept:
        table.set(root, found)
        cache.save()
    return found.dead


def _holds(worktree: Worktree, found: _Finding) -> bool:
    paths = ((worktree.size_on_disk(path) is not None) == was for path, was in found.paths.items())
    files = {file: worktree.read_disk(file) or b"" for file in set(found.symbol_homes.values())}
    return all(paths) and all(
        re.search(rb"%s\b(?<!\w%s)" % (name.encode(), name.encode()), files[file])
        for name, file in found.symbol_homes.items()
    )


def _came_back(worktree: Worktree, found: _Finding) -> bool:
    names = "|".join(re.split(r"\W", name)[-1] or "/" for name in found.dead)
    changes = worktree.repository.run("diff", "--quiet", f"-G{names}", found.head or "HEAD", "HEAD")
    return changes.status != 0


def _search(worktree: Worktree, guides: dict[str, str], cut_short: int = 0) -> _Finding:
    if not guides:
        return _Finding(worktree.head, {}, {}, {}, ())
    from devtwin.git.history import History
    from devtwin.search.dead_references import DeadReferences

    # A busy machine gets more time with each try.
    history = History(worktree, _SECONDS * 2**cut_short)
    search = DeadReferences(worktree, history)
    dead = tuple(dict.fromkeys(each.name for each in search.find(guides)))
    paths = {path: worktree.size_on_disk(path) is not None for path in search.paths}
    cut_short = cut_short + 1 if history.is_out_of_time else 0
    return _Finding(worktree.head, guides, paths, search.symbol_homes, dead, cut_short)
