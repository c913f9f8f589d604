"""A tie says where a text applies. It is no evidence: only the loss of its place matters."""

import re
from collections.abc import Iterable

from devtwin.git.worktree import Worktree
from devtwin.model.record import tied_path


def lost_ties(worktree: Worktree | None, ties: Iterable[str]) -> tuple[str, ...]:
    return tuple(tie for tie in ties if worktree and is_lost(worktree, tie))


def is_lost(worktree: Worktree, tie: str) -> bool:
    """By the disk and with no parser, since a brief asks."""
    path, symbol = tied_path(tie), tie.partition("#")[2]
    if worktree.size_on_disk(path) is None:
        return not ("core.sparsecheckout" in worktree.repository.config and worktree.sees(path))
    name = re.escape(symbol.rpartition(".")[2]).encode()
    return bool(name) and not re.search(
        rb"%b\b(?<!\w%b)" % (name, name), worktree.read_disk(path) or b""
    )
