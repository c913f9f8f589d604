"""What a hook can learn of a push, from its command line and from git."""

import os
import re
import subprocess
from itertools import pairwise

from devtwin import posix
from devtwin.agents.unpushed import note_push
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy

# Git takes any unique start of an option, and short ones run together.
_SENDS_NOTHING_MORE = re.compile(r"--dr[y\-run]*|-[46dfquv]*n.*|--m(i(r(r(or?)?)?)?)?")
_TAKE_A_VALUE = {"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_TAKE_A_VALUE |= {"-o", "--push-option", "--repo", "--receive-pack", "--exec"}


def refs_of_the_push(typed: list[str], *, after: bool = False) -> list[str] | None:
    """The remote refs that the push names. None if the board should not go along with it."""
    # A dry run must send nothing, and a mirror push takes the board's ref along by itself.
    if any(map(_SENDS_NOTHING_MORE.fullmatch, typed)):
        return None
    if after:
        # The hook that runs afterwards has only seen "push" somewhere on a command line.
        return [] if _is_push(typed) else None
    return _pushed_refs() + [word.rpartition(":")[2].lstrip("+") for word in typed]


def upload_lfs_files(remote: str, url: str) -> None:
    """Do what Git LFS's own hook would have done for this push, with the same input."""
    subprocess.run(["git", "lfs", "pre-push", remote, url], check=False)


def remember(repository: Repository, words: list[str], *, refused: bool = False) -> None:
    """Note what a git command sends, if it is a push."""
    is_idle = any(map(_SENDS_NOTHING_MORE.fullmatch, words)) or {"-d", "--delete"} & set(words)
    if _is_push(words) and not is_idle and not (refused and "--no-verify" in words):
        note_push(repository, _operands(words)[1:], refused=refused)


def _is_push(words: list[str]) -> bool:
    return _operands(words)[:1] == ["push"]


def _operands(words: list[str]) -> list[str]:
    """Git's command, and those of its arguments that are no options."""
    found = ["push"] if words and words[0].endswith("git-push") else []
    return found + [
        word
        for before, word in pairwise(words)
        if not word.startswith("-") and before not in _TAKE_A_VALUE
    ]


def _pushed_refs() -> list[str]:
    """Git names them on standard input, unless an earlier line of the hook has read that."""
    chunks = []
    while not os.isatty(0) and posix.has_input(1) and (chunk := os.read(0, 1 << 16)):
        chunks.append(chunk)
    return b"".join(chunks).decode(errors="replace").split()[2::4]


def words_of_the_push() -> list[str]:
    """Git tells a hook nothing of --dry-run, so this reads the push's own command line."""
    try:
        for process in posix.ancestors():
            words = process.command
            if os.path.basename(words[0]) in ("git", "git-push") and "push" in " ".join(words):
                return words
    except OSError:
        raise DevtwinError(
            Code.SYNC_FAILED, "cannot tell whether this push is a dry run", remedy=Remedy("sync")
        ) from None
    return []
