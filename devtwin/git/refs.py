"""Moves devtwin's own refs."""

import errno
import os
import time
from contextlib import suppress

from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError, damaged
from devtwin.model.remedy import Remedy

# Git holds a ref's lock for a few milliseconds.
STALE_LOCK_SECONDS = 3
# The ref was moved, made or deleted meanwhile, or `git gc --prune=now` took the new commit.
_TRY_AGAIN = (
    "but expected",
    "reference already exists",
    "unable to resolve reference",
    "nonexistent object",
)


def swap(repository: Repository, ref: str, new: str, old: str | None) -> bool:
    """Move `ref` to `new` if it is still at `old`, and say whether it was."""
    deadline = time.monotonic() + 4 * STALE_LOCK_SECONDS
    while True:
        outcome = repository.run("-c", "core.fsync=reference", "update-ref", ref, new, old or "")
        if outcome.status == 0:
            return True
        if not old and repository.run("cat-file", "-t", ref).out not in ("", "commit\n"):
            raise damaged(f"{ref} is not a commit")
        if any(sign in outcome.err for sign in _TRY_AGAIN):
            return False
        if "Permission denied" in outcome.err or "Read-only file system" in outcome.err:
            raise PermissionError(errno.EACCES, outcome.err)
        locked = "File exists" in outcome.err or "cannot lock references" in outcome.err
        if not locked or time.monotonic() > deadline:
            raise DevtwinError(
                Code.WRITE_FAILED,
                f"git could not move {ref}, so nothing was written: {outcome.err.strip()}",
                remedy=Remedy("doctor", fix=True),
            )
        clear_stale_lock(repository, ref)
        time.sleep(0.02)


def clear_stale_lock(repository: Repository, ref: str) -> None:
    path = os.path.join(repository.location.common_dir, ref + ".lock")
    if is_stale(path):
        with suppress(FileNotFoundError):
            os.remove(path)


def is_stale(lock_path: str, seconds: float = STALE_LOCK_SECONDS) -> bool:
    try:
        return abs(time.time() - os.stat(lock_path).st_mtime) > seconds
    except FileNotFoundError:
        return False
