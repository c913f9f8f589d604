"""One fetch or one push, with git's own transport."""

import os
import time
from collections.abc import Iterator
from copy import copy

from devtwin.git import refs
from devtwin.git.authors import name_and_email
from devtwin.git.process import TIMED_OUT, Outcome
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip
from devtwin.sync import refusals, urls
from devtwin.sync.remote import Remote, patience, remote_names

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
# The remote says that its ref was elsewhere, even if it is back by the next fetch.
_HAS_MOVED = (
    "but expected",
    "reference already exists",
    "incorrect old value",
    "(fetch first)",
    "(stale info)",
)
# Without a terminal, git, ssh and credential managers would still open a window to ask.
_NO_DIALOGS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_RACE_SECONDS = 300
# In multiples of the time that one try takes, which is how long a rival has to get in first.
_LONGEST_PAUSE = 32


class OvertakenError(Exception):
    """Someone else pushed first."""


class Transport:
    def __init__(
        self,
        repository: Repository,
        name: str,
        *,
        seconds: float | None = None,
        prompt: bool = False,
        unattended: bool = False,
    ) -> None:
        """`name` is a remote or a URL, and `seconds` bounds all of it.

        `prompt` lets git ask for a password on the terminal; `unattended` forbids a dialog too.
        """
        self._repository, self._name, self._prompt = repository, name, prompt and not unattended
        self._env = _NO_DIALOGS if unattended else {}
        #: Each push is then one signed commit of the board's tree, in place of the local ones.
        self.signs = repository.is_on("commit.gpgsign")
        self._patience = patience(repository)
        self._deadline = None if seconds is None else time.monotonic() + seconds
        #: When pushes were turned away, by the commit that the remote was last seen at.
        self._turned_away: dict[str | None, list[float]] = {}

    def to(self, name: str) -> "Transport":
        """One to another remote, within the same time."""
        other = copy(self)
        other._name, other._turned_away = name, {}
        return other

    def _git(self, *args: str, **env: str) -> Outcome:
        left = self._patience
        if self._deadline is not None:
            left = min(left, max(self._deadline - time.monotonic(), 0.01))
        if self._name in remote_names(self._repository):
            # A mirror remote would refuse an explicit refspec.
            args = ("-c", f"remote.{self._name}.mirror=false", *args)
        git = self._repository.start(*args, interactive=self._prompt, env=self._env | env)
        return git.wait(left)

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
            time.sleep(min(longest, left / 2) * os.urandom(1)[0] / 255)

    def fetch(self, remote: Remote, *, again: bool = False) -> None:
        """Make the tracking ref the remote's. `again` also brings objects that should be here."""
        # With no ref to fetch, --refetch waits for ever.
        again = again and bool(self.list_refs(remote.ref))
        options = ["--prune", "--refetch"] if again else ["--prune"]
        end = time.monotonic() + 3 * refs.STALE_LOCK_SECONDS
        for attempt in self.attempts():
            outcome = self._git(*_FETCH, *options, self._name, remote.refspec)
            if outcome.status == 0:
                return
            if not _says(outcome, _LOST_A_RACE) or (attempt > 2 and time.monotonic() > end):
                raise self._unreachable(outcome)
            refs.clear_stale_lock(self._repository, remote.tracking_ref)

    def fetch_objects(self, *names: str) -> None:
        """Bring what those refs lead to, and change no ref here."""
        if names:
            self._git(*_FETCH, self._name, *names)

    def list_refs(self, *patterns: str) -> dict[str, str]:
        outcome = self._git("ls-remote", "--refs", self._name, *patterns)
        if outcome.status:
            raise self._unreachable(outcome)
        return {ref: tip for tip, ref in (line.split("\t") for line in outcome.out.splitlines())}

    def push(
        self,
        ref: str,
        commit: str,
        seen: str | None,
        lease: str | None = None,
        as_it_is: bool = False,
    ) -> str:
        """Move the remote's ref on from `seen`, where it was last found.

        With a `lease` the commit replaces the remote's history, if the ref is still at that one.
        Returns the commit that went: the one given, or one of its tree that the host accepts.
        """
        parents = [seen] if seen and not lease else []
        options = [f"--force-with-lease={ref}:{lease}"] if lease else []
        going = commit if as_it_is else self.signed(commit, parents)
        outcome = self._push(options, f"{going}:{ref}")
        if going == commit and not as_it_is and outcome.status:
            if refusals.is_about_commits(outcome) and not self._have_one_tree(commit, parents):
                # Among the local commits may be a teammate's, or one made under an earlier name.
                sign = refusals.wants_signature(outcome)
                if restated := self._restated(commit, parents, sign=sign):
                    going, outcome = restated, self._push(options, f"{restated}:{ref}")
        if outcome.status == 0:
            self._turned_away = {}
            return going
        if _says(outcome, _LOST_A_RACE) and (
            _says(outcome, _HAS_MOVED) or not self._is_stuck(seen)
        ):
            raise OvertakenError
        if refusals.is_refusal(outcome):
            remote = Remote(self._name, ref)
            raise refusals.refused(self._repository, remote, outcome, has_board=bool(seen))
        raise self._unreachable(outcome)

    def child_of(self, tip: str, commit: str) -> str:
        """The commit's tree and subject, with the tip as the only parent."""
        child = self._restated(commit, [tip], sign=self.signs)
        if not (child := child or self._restated(commit, [tip], sign=False)):
            raise OvertakenError
        return child

    def _have_one_tree(self, commit: str, others: list[str]) -> bool:
        names = (f"{each}^{{tree}}" for each in (commit, *others))
        return bool(others) and len(set(self._repository.run("rev-parse", *names).out.split())) == 1

    def _push(self, options: list[str], refspec: str) -> Outcome:
        settings, target = urls.push_target(self._repository, self._name)

        def push(signed: str) -> Outcome:
            return self._git(*settings, *_PUSH, f"--signed={signed}", *options, target, refspec)

        outcome = push("if-asked" if self._repository.is_on("push.gpgsign") else "false")
        return push("false") if "failed to sign the push" in outcome.err else outcome

    def signed(self, commit: str, parents: list[str]) -> str:
        """Signing waits for the push, so that no write waits for a key. Failing that, unsigned."""
        return (self.signs and self._restated(commit, parents, sign=True)) or commit

    def _restated(self, commit: str, parents: list[str], *, sign: bool) -> str | None:
        """One commit of the same tree and subject, which git makes as the user."""
        subject = self._repository.run("cat-file", "commit", commit).out.partition("\n\n")[2]
        options = [word for parent in parents for word in ("-p", parent)]
        options += ["-S" if sign else "--no-gpg-sign", "-m", subject]
        names: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            name, email = name_and_email(self._repository, role.lower())
            names |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
        return self._git("commit-tree", *options, commit + "^{tree}", **names).out.strip() or None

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
            cause=cause,
            git=clip(outcome.err.strip(), 2000),
        )


def _says(outcome: Outcome, signs: tuple[str, ...]) -> bool:
    return any(sign in outcome.out + outcome.err for sign in signs)
