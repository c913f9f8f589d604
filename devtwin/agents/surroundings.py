"""What the files around a session tell where it finds no board."""

import os
from contextlib import suppress

from devtwin.agents.hosts import HOSTS
from devtwin.git.checkout import Checkout, checkout_of

_MOST_FOLDERS = 1000
_MOST_BYTES = 1024 * 1024


def asks_for_devtwin(root: str) -> bool:
    """Whether the repository's own settings for some agent name devtwin."""
    for name in {name for host in HOSTS.values() for name in host.project[:2]}:
        if os.path.isfile(path := os.path.join(root, name)):
            with suppress(OSError), open(path, "rb") as file:
                if b"devtwin" in file.read(_MOST_BYTES):
                    return True
    return False


def boards_below(folder: str) -> list[Checkout]:
    """The worktrees with a board that stand directly in the folder, by name."""
    found = []
    with suppress(OSError):
        for name in sorted(name for name in os.listdir(folder) if name[0] != ".")[:_MOST_FOLDERS]:
            if os.path.exists(os.path.join(folder, name, ".git")):
                found.append(checkout_of(os.path.realpath(os.path.join(folder, name))))
    return [checkout for checkout in found if checkout and checkout.may_have_a_board()]
