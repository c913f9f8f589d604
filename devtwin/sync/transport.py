"""One fetch or one push, with git's own transport and never by force."""

import random
import time
from collections.abc import Iterator

from devtwin.git import refs
from devtwin.git.process import TIMED_OUT, Outcome
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip
from devtwin.sync.remote import BRANCH_REMEDY, Remote, patience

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
_RACE_SECONDS = 300
# In multiples of the time that one try takes, which is how long a rival has to get in first.
_LONGEST_PAUSE = 32


class OvertakenError(Exception):
    """Someone else pushed first."""


class Transport:
    def __init__(
        self, repository: Repository, name: str, *, seconds: float | None, prompt: bool
    ) -> None:
        """`seconds` bounds all of it. `prompt` lets git ask for a password on the terminal."""
        self._repository, self._name, self._prompt = repository, name, prompt
        self._patience = patience(repository)
        self._deadline = None if seconds is None else time.monotonic() + seconds
        #: When pushes were turned away, by the commit that the remote was last seen at.
        self._turned_away: dict[str | None, list[float]] = {}

    def _git(self, *args: str) -> Outcome:
        left = self._patience
        if self._deadline is not None:
            left = min(left, max(self._deadline - time.monotonic(), 0.01))
        # A mirror remote would refuse an explicit refspec.
        plain = ("-c", f"remote.{self._name}.mirror=false")
        return self._repository.start(*plain, *args, interactive=self._prompt).wait(left)

    def attempts(self) -> Iterator[int]:
        """Counts tries, and between them waits a random while that grows with each."""
        end = self._deadline or time.monotonic() + _RACE_SECONDS
        attempt, quickest = 0, 2.0
        while True:
            start = time.monotonic()
            yield attempt
            attempt += 1
            quickest = min(quickest, max(time.monotonic() - start, 0.02))
            if (left := end - time.monotonic()) < quickest:
                raise DevtwinError(
                    Code.SYNC_FAILED,
                    f"not synced: others kept pushing to {self._name} first. "
                    "Everything is kept here",
                    remedy=Remedy("sync"),
                )
            longest = quickest * min(2**attempt, _LONGEST_PAUSE)
            time.sleep(random.uniform(0, min(longest, left / 2)))

    def fetch(self, remote: Remote, *, again: bool = False) -> None:
        """Make the tracking ref the remote's. `again` also brings objects that should be here."""
        options = ["--prune", "--refetch"] if again else ["--prune"]
        end = time.monotonic() + 3 * refs.STALE_LOCK_SECONDS
        for attempt in self.attempts():
            outcome = self._git(*_FETCH, *options, self._name, remote.refspec)
            if outcome.status == 0:
                return
            if not _lost_a_race(outcome) or (attempt > 2 and time.monotonic() > end):
                raise self._unreachable(outcome)
            refs.clear_stale_lock(self._repository, remote.tracking_ref)

    def fetch_objects(self, names: list[str]) -> None:
        """Bring what those refs lead to, and change no ref here."""
        self._git(*_FETCH, self._name, *names)

    def list_refs(self, *patterns: str) -> dict[str, str]:
        outcome = self._git("ls-remote", "--refs", self._name, *patterns)
        if outcome.status:
            raise self._unreachable(outcome)
        return {ref: tip for tip, ref in (line.split("\t") for line in outcome.out.splitlines())}

    def push(self, remote: Remote, commit: str, seen: str | None) -> None:
        """Move the remote's ref on from `seen`, where it was last found."""
        outcome = self._git(*_PUSH, self._name, f"{commit}:{remote.ref}")
        if outcome.status == 0:
            self._turned_away = {}
            # Git updates one tracking ref, and for a branch that is the one in refs/remotes/.
            self._repository.run("update-ref", remote.tracking_ref, commit, seen or "")
        elif _lost_a_race(outcome) and (_has_moved(outcome) or not self._is_stuck(seen)):
            raise OvertakenError
        elif "rejected]" in outcome.out:
            reason = outcome.out.partition("rejected]")[2].partition("\n")[0].strip()
            on_a_branch = remote.ref.startswith("refs/heads/")
            raise DevtwinError(
                Code.REF_REFUSED,
                f"not synced: {self._name} refused {remote.ref} {clip(reason, 300)}. "
                "Everything is kept here"
                + ("" if on_a_branch else "; the board can live on a branch instead"),
                remedy=None if on_a_branch else BRANCH_REMEDY,
                remote=clip(outcome.err.strip(), 2000),
            )
        else:
            raise self._unreachable(outcome)

    def _is_stuck(self, seen: str | None) -> bool:
        """A race has a winner. If the ref stays where it is, what looked like one is a refusal."""
        times = [*self._turned_away.get(seen, []), time.monotonic()]
        self._turned_away = {seen: times}
        return len(times) > 3 and times[-1] - times[0] > refs.STALE_LOCK_SECONDS

    def _unreachable(self, outcome: Outcome) -> DevtwinError:
        lines = [line for line in outcome.err.splitlines() if line.strip()] or ["no reason given"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
        cause = clip(cause.removeprefix("fatal: ").strip(), 300)
        if outcome.status == TIMED_OUT and self._deadline is None:
            cause = f"no answer in {self._patience:g} s, which devtwin.timeout can raise"
        return DevtwinError(
            Code.SYNC_FAILED,
            f"not synced with {self._name} ({cause}). Everything is kept here",
            remedy=Remedy("sync"),
            git=clip(outcome.err.strip(), 2000),
        )


def _has_moved(outcome: Outcome) -> bool:
    """The remote says that its ref was elsewhere, even if it is back by the next fetch."""
    signs = ("but expected", "reference already exists", "incorrect old value", "(fetch first)")
    return any(sign in outcome.out + outcome.err for sign in signs)


def _lost_a_race(outcome: Outcome) -> bool:
    return any(sign in outcome.out + outcome.err for sign in _LOST_A_RACE)
