"""Fetches and pushes the log, with git's own transport and never by force."""

import random
import time
from collections.abc import Iterator

from devtwin.git import refs
from devtwin.git.process import Outcome
from devtwin.git.repository import LOG_REF
from devtwin.model.errors import DevtwinError
from devtwin.store import layout
from devtwin.store.git_log import COMMIT_PREFIX, GitLog
from devtwin.store.log import Tips
from devtwin.store.remote import BRANCH_REMEDY, Remote, check_ref

_FETCH = (
    "fetch --quiet --no-tags --no-prune-tags --no-write-fetch-head --no-auto-gc "
    "--no-recurse-submodules --no-filter --refmap="
).split()
_PUSH = "push --porcelain --no-verify --no-follow-tags --recurse-submodules=no".split()
_LOST_A_RACE = (
    "[rejected]",
    "cannot lock ref",
    "failed to lock",
    "failed to update ref",
    "incorrect old value",
    "reference already exists",
    "unable to update local ref",
)
_RACE_SECONDS = 120


class OvertakenError(Exception):
    """Someone else pushed first."""


class Exchange:
    def __init__(
        self, log: GitLog, remote: Remote, *, seconds: float | None = None, prompt: bool = False
    ) -> None:
        """`seconds` bounds all of it. `prompt` lets git ask for a password on the terminal."""
        check_ref(remote)
        self._log, self._repository, self.remote = log, log.repository, remote
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._prompt = prompt

    def _git(self, *args: str) -> Outcome:
        left = None if self._deadline is None else max(self._deadline - time.monotonic(), 0.01)
        # A mirror remote would refuse an explicit refspec.
        plain = ("-c", f"remote.{self.remote.name}.mirror=false")
        return self._repository.start(*plain, *args, interactive=self._prompt).wait(left)

    def attempts(self) -> Iterator[int]:
        """Counts tries, and between them waits a random while that grows with each."""
        end = self._deadline or time.monotonic() + _RACE_SECONDS
        attempt, took = 0, 0.0
        while True:
            start = time.monotonic()
            yield attempt
            attempt += 1
            took = max(time.monotonic() - start, 0.02) if attempt == 1 else took
            pause = random.uniform(0, min(took * 2**attempt, 5))
            if time.monotonic() + pause > end:
                raise DevtwinError(
                    "SYNC_FAILED",
                    f"others kept pushing to {self.remote.name} first; nothing was lost",
                    remedy="devtwin sync",
                )
            time.sleep(pause)

    def pull(self, *, again: bool = False) -> Tips:
        """Fetch and merge. `again` also fetches objects that this clone should already have."""
        # A fetch may rewind the tracking ref, so what it holds is first made our own.
        self.merge()
        for _ in self.attempts():
            options = ["--prune", "--refetch"] if again else ["--prune"]
            outcome = self._git(*_FETCH, *options, self.remote.name, self.remote.refspec)
            if outcome.status == 0:
                break
            if not any(sign in outcome.err for sign in _LOST_A_RACE):
                raise self._unreachable(outcome)
            refs.clear_stale_lock(self._repository, self.remote.tracking_ref)
        return self.merge()

    def merge(self) -> Tips:
        tip = self.remote.ref != LOG_REF and self._log.tips().get(self.remote.tracking_ref)
        if tip and not self._is_board(tip):
            self._repository.run("update-ref", "-d", self.remote.tracking_ref)
            raise DevtwinError(
                "SYNC_FAILED",
                f"{self.remote.ref} on {self.remote.name} holds something other than a board; "
                "choose a ref that is free",
                remedy="git config devtwin.remoteRef refs/heads/devtwin-board && devtwin sync",
            )
        return self._log.merge()

    def _is_board(self, commit: str) -> bool:
        names = self._repository.run("ls-tree", "--full-tree", "--name-only", commit).out.split()
        return {layout.FORMAT_PATH, "log"} <= set(names)

    def push(self, commit: str) -> None:
        remote = self.remote
        outcome = self._git(*_PUSH, remote.name, f"{commit}:{remote.ref}")
        said = outcome.out + outcome.err
        if outcome.status == 0:
            return
        if any(sign in said for sign in _LOST_A_RACE):
            raise OvertakenError
        if "[remote rejected]" in said:
            reason = said.partition("[remote rejected]")[2].partition("\n")[0].strip()
            on_a_branch = remote.ref.startswith("refs/heads/")
            raise DevtwinError(
                "REF_REFUSED",
                f"not synced: {remote.name} refused {remote.ref} {reason}. Everything is kept here"
                + ("" if on_a_branch else "; the board can live on a branch instead"),
                remedy=None if on_a_branch else BRANCH_REMEDY,
                remote=outcome.err.strip(),
            )
        raise self._unreachable(outcome)

    def publish(self, tips: Tips) -> int:
        """Push until the remote has all that is here. Returns how many writes went."""
        for attempt in self.attempts():
            tips = self.pull() if attempt else tips
            local = tips.get(LOG_REF)
            if local is None or local == tips.get(self.remote.tracking_ref):
                break
            theirs = [tips[ref] for ref in tips if ref == self.remote.tracking_ref]
            going = sum(layout.is_entry(file.path) for file in self._log.added([local], theirs))
            try:
                self.push(local)
            except OvertakenError:
                continue
            return going
        return 0

    def forget_other_remotes(self, tips: Tips) -> None:
        """Drop merged tracking refs that a renamed or replaced remote left behind."""
        for ref in tips.keys() - {LOG_REF, self.remote.tracking_ref}:
            self._repository.run("update-ref", "-d", ref, tips[ref])

    def discover(self) -> str | None:
        """The ref where the remote keeps a board, for a clone that has not been told."""
        outcome = self._git("ls-remote", self.remote.name, LOG_REF, "refs/heads/*", "refs/notes/*")
        if outcome.status:
            raise self._unreachable(outcome)
        tips = {ref: tip for tip, ref in (line.split("\t") for line in outcome.out.splitlines())}
        cloned = self._repository.run(
            "for-each-ref", "--format=%(objectname) %(subject)", f"refs/remotes/{self.remote.name}/"
        )
        pairs = (line.split(" ", 1) for line in cloned.out.splitlines())
        here = {tip: subject.startswith(COMMIT_PREFIX) for tip, subject in pairs}
        # Of the branches that were not cloned, only one with a likely name is worth fetching.
        likely = [
            ref
            for ref, tip in tips.items()
            if here.get(tip, ref.startswith("refs/notes/") or "devtwin" in ref or "board" in ref)
        ]
        if likely in ([], [LOG_REF]):
            return LOG_REF if likely else None
        self._git(*_FETCH, self.remote.name, *likely)
        boards = [ref for ref in likely if self._is_board(tips[ref])]
        if not boards:
            return None
        # After a team has moved its board, the ref that it left is the older one.
        newest = self._repository.run("rev-list", "-1", *(tips[ref] for ref in boards)).out.strip()
        return max(boards, key=lambda ref: (tips[ref] == newest, ref != LOG_REF))

    def _unreachable(self, outcome: Outcome) -> DevtwinError:
        lines = [line for line in outcome.err.splitlines() if line.strip()] or ["no reason given"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
        return DevtwinError(
            "SYNC_FAILED",
            f"not synced with {self.remote.name} ({cause.removeprefix('fatal: ').strip()}). "
            "Everything is kept here",
            remedy="devtwin sync",
            git=outcome.err.strip(),
        )
