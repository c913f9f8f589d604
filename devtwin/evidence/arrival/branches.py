"""The repository's branches, and which of them is the main line."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple
from zlib import crc32

from devtwin.git.repository import Repository
from devtwin.store.locking import replace_file
from devtwin.sync.remote import remote_names

_CHECKOUT = "checkout: moving from "
_IDS_PER_CALL = 5000
_MOST_OWN_COMMITS = 5000
_MOST_MOVES = 2000


class Move(NamedTuple):
    """An entry of a reflog."""

    commit: str
    time: int
    subject: str
    branch: str | None

    @property
    def checksum(self) -> int:
        return crc32(f"{self.commit} {self.time} {self.subject}".encode(errors="replace"))


class Commit(NamedTuple):
    id: str
    time: int
    #: Each path that it changed, to its new blob; None if it was deleted.
    changes: dict[str, str | None]


class Branches:
    """One look at the refs. It asks git for them at once, and waits only when they are needed."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._query = repository.ask_for_branches()
        self._in_history: dict[str, dict[str, bool]] = {}
        self.renames = cache(self._renames)
        self.fork = cache(self._fork)
        self.time_of = cache(self._time_of)
        self.moves = cache(self._moves)
        self.entry = cache(self._entry)
        self.tips = cache(self._tips)
        self.tips_since = cache(self._tips_since)

    @cached_property
    def checksum(self) -> int:
        """Changes whenever a branch moves, or another one becomes the main line."""
        return crc32(f"{self._query.wait().out} {self.main}".encode(errors="replace"))

    @cached_property
    def _refs(self) -> dict[str, tuple[str, str]]:
        lines = (line.split(" ") for line in self._query.wait().out.split("\n")[:-1])
        return {name: (commit, target) for commit, name, target in lines}

    @cached_property
    def _remotes(self) -> list[str]:
        names = remote_names(self.repository)
        first = (self.repository.setting("devtwin.remote"), "origin")
        return sorted(names, key=lambda name: (name != first[0], name != first[1], name))

    def local_tip(self, branch: str | None) -> str | None:
        return self._refs.get(f"refs/heads/{branch}", (None,))[0] if branch else None

    def remote_tips(self, branch: str | None) -> list[str]:
        refs = (self._refs.get(f"refs/remotes/{remote}/{branch}") for remote in self._remotes)
        return [ref[0] for ref in refs if ref and branch]

    def _tips(self, branch: str | None) -> list[str]:
        """Its local tip, then those on remotes. Empty if there is no such branch."""
        tips = [self.local_tip(branch), *self.remote_tips(branch)]
        return list(dict.fromkeys(filter(None, tips)))

    def names_at(self, commit: str | None) -> set[str]:
        """The branches that point at a commit, for when HEAD is detached."""
        folders = ["refs/heads/", *(f"refs/remotes/{remote}/" for remote in self._remotes)]
        refs = [name for name, (tip, target) in self._refs.items() if tip == commit and not target]
        return {ref[len(each) :] for ref in refs for each in folders if ref.startswith(each)}

    @cached_property
    def current(self) -> str | None:
        with open(os.path.join(self.repository.location.git_dir, "HEAD"), "rb") as file:
            branch = os.fsdecode(file.read()).strip().partition("ref: refs/heads/")[2]
        # With reftable, the file holds only this placeholder.
        if branch == ".invalid":
            branch = self.repository.run("branch", "--show-current").out.strip()
        return branch or None

    def holding(self, commit: str) -> set[str]:
        """The local branches that have a commit which is not on the main line."""
        return self._holders.get(commit, set())

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        if self.main_tip is None:
            return {}
        holders: dict[str, set[str]] = {}
        for ref, (tip, _) in self._refs.items():
            if ref.startswith("refs/heads/"):
                holders.setdefault(tip, set()).add(ref.removeprefix("refs/heads/"))
        walk = ("--topo-order", "--parents", f"-{_MOST_OWN_COMMITS}", "--branches")
        printed = self.repository.run("rev-list", *walk, f"^{self.main_tip}", "--").out
        graph = {commit: parents for commit, *parents in map(str.split, printed.splitlines())}
        for commit, parents in graph.items():
            for parent in parents:
                holders.setdefault(parent, set()).update(holders.get(commit, ()))
        return {commit: holders.get(commit, set()) for commit in graph}

    def has_stash_since(self, time: int) -> bool:
        stash = self._refs.get("refs/stash")
        return stash is not None and self.time_of(stash[0]) >= time

    @cached_property
    def sees_all(self) -> bool:
        """If not, a branch that is missing here may be alive, or may have merged long ago."""
        keys = (f"remote.{name}.fetch" for name in self._remotes)
        fetched = (each for key in keys for each in self.repository.config.get(key, []))
        has_every = not self._remotes or any("refs/heads/*:" in each for each in fetched)
        return has_every and not self.shallow_checksum

    def _tips_since(self, time: int) -> list[str]:
        """Those of all branches but the main line that have had a commit since then."""
        tips = self.commits("--no-walk", f"--since=@{time} +0000", "--branches", "--remotes")
        return [tip for tip in tips if tip != self.main_tip]

    def note_discarded(self, work_id: str) -> None:
        """`git restore` leaves no entry in the reflog, so this notes where one would stand."""
        if not os.path.exists(path := self._discard_note(work_id)):
            with suppress(OSError):
                replace_file(path, [b"%d" % move.checksum for move in self.moves(None)[:1]])

    def discarded_after(self, work_id: str) -> int | None:
        """The checksum of HEAD's last move before uncommitted work was seen to be gone."""
        with suppress(OSError, ValueError), open(self._discard_note(work_id), "rb") as file:
            return int(file.read())
        return None

    def _discard_note(self, work_id: str) -> str:
        return self.cache_path(f"{self.repository.location.git_dir} {work_id}", ".discarded")

    def cache_path(self, name: str, ending: str) -> str:
        checksum = crc32(name.encode(errors="replace"))
        return self.repository.local_file("arrivals", f"{checksum:08x}{ending}")

    @cached_property
    def main(self) -> str | None:
        """The main line's name: `devtwin.main`, else the remote's HEAD, else main or master."""
        if chosen := self.repository.setting("devtwin.main"):
            name = chosen.removeprefix("refs/heads/").removeprefix("refs/remotes/")
            remote, _, branch = name.partition("/")
            return branch if remote in self._remotes and not self.tips(name) else name
        for remote in self._remotes:
            if target := self._refs.get(f"refs/remotes/{remote}/HEAD", ("", ""))[1]:
                return target.removeprefix(f"refs/remotes/{remote}/")
        return next(filter(self.tips, ("main", "master")), None)

    @cached_property
    def main_tip(self) -> str | None:
        """The main line as the team has it. Commits that were never pushed are not on it."""
        return next(iter(self.remote_tips(self.main)), None) or self.local_tip(self.main)

    @property
    def is_main_a_forks(self) -> bool:
        """Whether the fork's copy stands in for a main line that was never fetched."""
        is_fetched = f"refs/remotes/upstream/{self.main}" in self._refs
        return self._remotes[:1] == ["upstream"] and bool(self._remotes[1:]) and not is_fetched

    def _fork(self, commit: str) -> str | None:
        """The last commit of the main line that a commit has."""
        if self.main_tip in (None, commit):
            return self.main_tip
        return self.merge_base(commit, self.main_tip)

    def parents(self, commit: str) -> list[str]:
        """As the commit names them, also where a shallow clone lacks them."""
        head = self.repository.run("cat-file", "commit", commit).out.partition("\n\n")[0]
        return [line[7:] for line in head.split("\n") if line.startswith("parent ")]

    def merge_base(self, one: str, other: str) -> str | None:
        return self.repository.run("merge-base", one, other).out.strip() or None

    def _time_of(self, commit: str) -> int:
        printed = self.repository.run("rev-list", "--no-walk", "--timestamp", commit, "--").out
        return int(printed.partition(" ")[0] or 0)

    def commits(self, *arguments: str) -> list[str]:
        return self.repository.run("rev-list", "--ignore-missing", *arguments, "--").out.split()

    def known(self, commits: Collection[str]) -> set[str]:
        """Those that this clone has."""
        return {each for some in _chunks(commits) for each in self.commits("--no-walk", *some)}

    def outside(self, commits: Collection[str], *tips: str) -> set[str]:
        """Those that this clone has, and that none of the tips leads to."""
        found = (self.commits(*some, "--not", *tips) for some in _chunks(commits))
        return {each for listed in found for each in listed}.intersection(commits)

    def ancestors(self, commits: Collection[str], tip: str) -> set[str]:
        """Those that are in a tip's history."""
        answers = self._in_history.setdefault(tip, {tip: True})
        known = self.known(asked := set(commits) - answers.keys())
        held = known - self.outside(known, tip)
        answers |= {commit: commit in held for commit in asked}
        return {commit for commit in commits if answers[commit]}

    def _entry(self, commit: str, tip: str) -> str:
        """The commit by which an ancestor entered the tip's own line: its merge, or itself."""
        since = f"{commit}..{tip}"
        own = self.repository.run("rev-list", "--first-parent", "--parents", since, "--").out
        line = [each.split() for each in own.splitlines()]
        if not line or line[-1][1:2] == [commit]:
            return commit
        later = set(self.commits("--ancestry-path", since))
        return next((each[0] for each in reversed(line) if each[0] in later), commit)

    def log(self, *arguments: str, paths: Collection[str] = ()) -> list[Commit]:
        """Newest first. A merge has what it changed on its first parent."""
        options = (
            "-c log.follow=false -c log.showRoot=true --literal-pathspecs log --no-show-signature "
            "--full-history --diff-merges=first-parent --raw --no-abbrev --no-renames --no-color "
            "-z --format=%H/%ct"
        )
        command = ("-C", self.repository.root, *options.split(), *arguments, "--", *paths)
        words, commits = iter(self.repository.run(*command).out.split("\0")[:-1]), []
        for word in map(str.strip, words):
            if not word.startswith(":"):
                commit, _, time = word.partition("/")
                commits.append(Commit(commit, int(time or 0), {}))
            else:
                blob = word.split()[3]
                commits[-1].changes[next(words, "")] = blob if blob.strip("0") else None
        return commits

    def messages(self, *arguments: str) -> list[tuple[str, str]]:
        """Each commit and its message."""
        options = "log -z --ignore-missing --no-show-signature --encoding=UTF-8 --format=%H%n%B"
        printed = self.repository.run(*options.split(), *arguments, "--").out
        return [each.partition("\n")[::2] for each in printed.split("\0")[:-1]]

    def _renames(self, commit: str) -> dict[str, str]:
        options = ("diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z")
        command = ("-C", self.repository.root, *options, f"{commit}^", commit)
        words = self.repository.run(*command).out.split("\0")
        return dict(zip(words[1::3], words[2::3], strict=False))

    @cached_property
    def shallow_checksum(self) -> int:
        """Zero in a full clone. It changes when a shallow one is deepened."""
        path = os.path.join(self.repository.location.common_dir, "shallow")
        with suppress(OSError), open(path, "rb") as file:
            return crc32(file.read())
        return 0

    def _moves(self, branch: str | None) -> list[Move]:
        """Where a branch has been, newest first; or with None, this worktree's HEAD.

        Deleting a branch deletes its reflog, but HEAD's still tells of the time spent on it.
        """
        if branch and not self.local_tip(branch):
            return list(_last_life(move for move in self.moves(None) if move.branch == branch))
        options = ("log", "-g", f"-{_MOST_MOVES}", "--no-show-signature", "--date=unix")
        ref = f"refs/heads/{branch}" if branch else "HEAD"
        printed = self.repository.run(*options, "--format=%H %gd %gs", ref, "--").out
        on = branch or self.current
        moves = []
        for line in printed.split("\n")[:-1]:
            commit, selector, subject = line.split(" ", 2)
            moves.append(Move(commit, int(selector.rpartition("{")[2][:-1]), subject, on))
            if not branch and subject.startswith(_CHECKOUT):
                on = subject.removeprefix(_CHECKOUT).partition(" ")[0]
        return moves


def _last_life(moves: Iterator[Move]) -> Iterator[Move]:
    """A name that is checked out at another commit than it was left at has been used again."""
    later = None
    for move in moves:
        if later and later.subject.startswith(_CHECKOUT) and later.commit != move.commit:
            return
        yield (later := move)


def _chunks(commits: Collection[str]) -> Iterator[list[str]]:
    ids = sorted(commits)
    return (ids[start : start + _IDS_PER_CALL] for start in range(0, len(ids), _IDS_PER_CALL))
