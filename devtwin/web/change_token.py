"""A short text that changes whenever a page might. Open pages keep asking for it."""

import threading
import time
from zlib import crc32

from devtwin.evidence.tally import worktree_checksum
from devtwin.git.repository import Repository
from devtwin.store.clone_log import CloneLog
from devtwin.store.git_log import GitLog
from devtwin.store.log import Tips

# In a huge worktree `git status` is slow. It gets no more than one part in this many of the time.
_REST = 10


class ChangeToken:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._log, self._log_lock = CloneLog(GitLog(repository)), threading.Lock()
        self._lock = threading.Lock()
        self._worktree = ""
        self._next_look = 0.0
        self._look()

    def now(self) -> str:
        # A look that is under way must not hold up the news of a write.
        if self._lock.acquire(blocking=False):
            try:
                self._look()
            finally:
                self._lock.release()
        with self._log_lock:
            self._repository.forget_tips()
            return self.at(self._log.tips())

    def at(self, tips: Tips) -> str:
        """With the last look at the worktree, so at worst a page is fetched once too often."""
        return f"{crc32(ascii(sorted(tips.items())).encode()):08x}{self._worktree}"

    def _look(self) -> None:
        if (start := time.monotonic()) < self._next_look:
            return
        # A branch that ends, or a fetch, changes what waits with no change to the worktree.
        branches = self._repository.ask_for_branches()
        files = worktree_checksum(self._repository.root, self._repository.status())
        self._worktree = f"{files}{crc32(ascii(branches.wait().checked()).encode()):08x}"
        self._next_look = start + _REST * (time.monotonic() - start)
