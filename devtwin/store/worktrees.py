"""Which linked worktrees of this clone have made claims, so that their removal can be told."""

import os
from contextlib import suppress

from devtwin.git.repository import Repository
from devtwin.store.locking import replace_file

_LINK = ".link"


def added_at(git_dir: str) -> str:
    """Tells a linked worktree from an earlier one of its name. Git writes this file only once."""
    with suppress(OSError):
        return f"/{int(os.path.getmtime(os.path.join(git_dir, 'commondir')))}"
    return ""


def note(repository: Repository, key: str) -> None:
    where = repository.location
    path = repository.local_file("worktrees", key)
    name = os.path.basename(where.git_dir) + added_at(where.git_dir)
    if where.git_dir == where.common_dir:
        return
    with suppress(OSError):
        if _text(path) != name:
            replace_file(path, [os.fsencode(name)])
        # Git cannot tell `mv` from `rm -r`. A hard link to the worktree's `.git` file can: after a
        # move, that file still has both its names.
        if not _is_somewhere(path):
            with suppress(FileNotFoundError):
                os.remove(path + _LINK)
            os.link(os.path.join(where.root, ".git"), path + _LINK)


def _is_somewhere(path: str) -> bool:
    with suppress(OSError):
        return os.stat(path + _LINK).st_nlink > 1
    return False


def is_gone(repository: Repository, key: str) -> bool:
    """Another clone's worktree is unknown here, and so never gone."""
    if (name := _text(path := repository.local_file("worktrees", key))) is None:
        return False
    git_dir = os.path.join(repository.location.common_dir, "worktrees", os.path.dirname(name))
    if name != os.path.basename(git_dir) + added_at(git_dir):
        return True
    if git_dir == repository.location.git_dir:
        return False
    if (link := _text(os.path.join(git_dir, "gitdir"))) is None:
        return False
    root = os.path.dirname(os.path.normpath(os.path.join(git_dir, link)))
    # Where the folder around it is missing too, it is on a disk or in a container not seen here.
    deleted = not os.path.exists(root) and os.path.exists(os.path.dirname(root))
    return deleted and not (_is_somewhere(path) or os.path.exists(os.path.join(git_dir, "locked")))


def _text(path: str) -> str | None:
    with suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read(4096)).removesuffix("\n")
    return None
