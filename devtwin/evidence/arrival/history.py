"""Whether a piece of work is in a commit's history, however it got there.

A merge keeps the work's commit. A squash, a rebase and a cherry-pick keep only its content.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from devtwin.evidence.arrival.branches import Commit
from devtwin.evidence.arrival.seams import is_in, is_partly_in
from devtwin.evidence.arrival.sightings import Trail
from devtwin.evidence.arrival.versions import Versions, hashed
from devtwin.model.basis import Basis, Edit, Work
from devtwin.model.project import is_within
from devtwin.model.source import Source
from devtwin.store.state import State

# Clocks differ, so a commit may bear an earlier date than its parent.
_SKEW_SECONDS = 24 * 3600
_MOST_VERSIONS = 500
_MOST_OWN_VERSIONS = 20
# Git compares every path that it is given with every entry, so beyond this it is quicker unaided.
_MOST_PATHSPECS = 32
_SQUASH = "--grep=^Squashed commit of the following:"
_SQUASHED = r"(?m)^ *commit ([0-9a-f]{40,64})\n *(?:Author|Merge):"


class Arrival(NamedTuple):
    arrived: bool
    #: A commit that has the work: any history with it has the work too. None if that is unsure.
    witness: str | None = None
    #: Its place has changed here, so that news of its branch could show that it has arrived.
    has_changed: bool = False
    #: Where its files have moved here.
    paths: Sequence[str] = ()


class History:
    """The history of one commit."""

    def __init__(self, versions: Versions, tip: str, state: State | None = None) -> None:
        """Without the board, no record's evidence is looked at."""
        self.tip, self._versions, self.branches = tip, versions, versions.branches
        self._state = state
        self._changes: dict[str, list[tuple[Commit, str | None]]] = {}
        self._read_since: dict[str, int] = {}
        self._is_before = cache(self._is_before_base)

    @cached_property
    def trail(self) -> Trail:
        history = cache(lambda tip: History(self._versions, tip))
        return Trail(self._versions, lambda tip, basis: history(tip).witness(basis))

    def find(self, works: Sequence[Work]) -> list[Arrival]:
        """Many at once cost git hardly more than one."""
        asked = (work for work in works if not self._began_here(work))
        commits = {each.commit for work in asked for each in work.sightings if not each.worktree}
        held = self.branches.ancestors(commits, self.tip)

        def by_history(work: Work) -> Arrival | None:
            if self._began_here(work):
                return Arrival(False)
            kept = (s.commit for s in work.sightings if s.commit in held and not s.worktree)
            return next((Arrival(True, commit) for commit in kept), None)

        found = [(work, by_history(work)) for work in works]
        self._read_log(_starts(each for work, at in found if not at for each in work.sightings))
        return [arrival or self._by_content(work) for work, arrival in found]

    def _began_here(self, work: Work) -> bool:
        """Work cannot be in the very commit that it set out from."""
        return all(each.edits and each.base == self.tip for each in work.sightings)

    def is_on_disk(self, work: Work) -> bool:
        """Whether the worktree's uncommitted changes hold the work."""
        versions, basis = self._versions, work.basis
        if any(versions.has(None, each.edits) for each in work.sightings):
            return True
        if basis.edits and versions.lacks(None, work.latest.edits):
            return False
        is_telling = basis.fits or not basis.edits
        return bool(is_telling and self.has_evidence(None, work)) or self.trail.is_uncommitted_here(
            work
        )

    def witness(self, basis: Basis) -> str | None:
        """The commit that shows one sighting to be here, if there is one."""
        if not basis.worktree and self.branches.ancestors([basis.commit], self.tip):
            return basis.commit
        return self._brought_by(basis)

    def _by_content(self, work: Work) -> Arrival:
        versions, basis = self._versions, work.basis
        for each in work.sightings:
            if commit := self._brought_by(each):
                return Arrival(True, commit)
        has_changed = bool(basis.edits) and not versions.lacks(self.tip, work.latest.edits)
        if has_changed and (commit := self._squash_of(work)):
            return Arrival(True, commit)
        if has_changed or not basis.edits:
            if (basis.fits or not basis.edits) and self.has_evidence(self.tip, work):
                return Arrival(True, self.tip if basis.fits else None)
        if has_changed and not basis.fits and self._has_same_symbols(work):
            return Arrival(True, self.tip)
        if not basis.edits and basis.fits and (commit := self._had_evidence(work)):
            return Arrival(True, commit)
        if has_changed or (basis.edits and self.trail.may_have_moved_on(work)):
            for each in self.trail.later(work):
                if commit := self.witness(each):
                    return Arrival(True, commit)
        if commit := self._rewritten_as(work):
            return Arrival(True, commit)
        moved = [path for edit in work.latest.edits for path in self._names(edit, basis.time)]
        return Arrival(self._is_cut_off(work), None, has_changed, moved)

    def _squash_of(self, work: Work) -> str | None:
        """`git merge --squash` lists the commits that it took, whatever became of their lines."""
        found = (self._squashes.get(each.commit) for each in work.sightings if not each.worktree)
        return next(filter(None, found), None)

    @cached_property
    def _squashes(self) -> dict[str, str]:
        since = min(self._read_since.values(), default=0) - _SKEW_SECONDS
        messages = self.branches.messages(f"--since=@{max(since, 0)} +0000", _SQUASH, self.tip)
        return {taken: commit for commit, text in messages for taken in re.findall(_SQUASHED, text)}

    def likely_merge(self, basis: Basis, *, is_gone: bool) -> str | None:
        """For work that was not found: a commit that may be its squash with conflicts resolved."""
        branches = self.branches
        self._read_log(_starts([basis]))
        later = {
            commit.id: commit
            for edit in basis.edits
            for commit, _ in self._changes[edit.path][-_MOST_OWN_VERSIONS:]
            if not self._is_before(commit.id, commit.time, basis.base, basis.time)
        }
        said = dict(branches.messages("--no-walk", basis.commit, *later))
        subject = said.get(basis.commit, "").partition("\n")[0]
        # A forge adds a number to the subject, or lists it. Within a line, `fix` is in `prefix`.
        quoted = re.compile(rf"(?m)^[ *-]*{re.escape(subject)}(?: \([#!]\d+\))?\s*$")

        def share(commit: Commit) -> int:
            """Of the work's files, how many it brings new lines of. Its subject counts for all."""
            if subject and quoted.search(said.get(commit.id, "")):
                return len(basis.edits)
            changed = (edit for edit in basis.edits if edit.path in commit.changes)
            return sum(
                is_partly_in(e, self._versions.blob(commit.changes[e.path])) for e in changed
            )

        oldest_first = sorted(later.values(), key=lambda commit: commit.time)
        best = max(oldest_first, key=share, default=None)
        if best and share(best):
            return best.id
        return oldest_first[-1].id if best and is_gone else None

    def _has_same_symbols(self, work: Work) -> bool:
        """Whether the outdated symbols are here as the work left them, but for their layout."""
        versions, latest = self._versions, work.latest
        if latest.worktree or not (latest.base and self.branches.known([latest.commit])):
            return False
        left = versions.symbols_at(latest.commit, chain(*self._outdated(work)))
        return not versions.matches(latest.base, left) and versions.matches(self.tip, left)

    def _rewritten_as(self, work: Work) -> str | None:
        """The commit in its place, if the main line was amended or rebased since it had it."""
        branches = self.branches
        if branches.shallow_checksum or not self.trail.is_on_main(work):
            return None
        landings = [each for each in work.sightings if each.is_on_main]
        for moves in filter(None, map(self.trail.after_leaving_main, landings)):
            if held := branches.ancestors([move.commit for move in moves], self.tip):
                return min(held)
        # A commit that the main line got after the work would have it, but for a rewrite.
        fork, landed = branches.fork(self.tip), max(work.made, *(each.time for each in landings))
        if fork and branches.time_of(fork) > landed + _SKEW_SECONDS:
            if self._ahead.isdisjoint(each.commit for each in landings):
                return fork
        return None

    def has_evidence(self, commit: str | None, work: Work) -> bool:
        """Whether the records' own evidence there is as it was where the write was made."""
        basis = work.basis
        fits = self._sources(work, basis.fits) if basis.fits else ()
        if fits is None or not (basis.fits or basis.outdates):
            return False
        versions = self._versions
        if not versions.matches(commit, fits) or self.is_as_before(commit, work):
            return False
        fork = None if basis.edits or not basis.outdates else self.branches.fork(self.tip)
        if not (fork and self.is_as_before(fork, work) and versions.matches(fork, fits)):
            return True
        # This branch outdated them by itself, perhaps in another way than the main line did.
        if not self.branches.known([basis.commit]):
            return False
        edits = versions.edits_at(fork, basis.commit, chain(*self._outdated(work)))
        return versions.has(commit, edits)

    def is_as_before(self, commit: str | None, work: Work) -> bool:
        return any(self._versions.matches(commit, sources) for sources in self._outdated(work))

    def _sources(self, work: Work, binding: str | None) -> Sequence[Source] | None:
        """None if the board has no such binding."""
        return bound_sources(self._state, work).get(binding) if self._state and binding else None

    def _outdated(self, work: Work) -> list[Sequence[Source]]:
        return list(filter(None, (self._sources(work, each) for each in work.basis.outdates)))

    def _had_evidence(self, work: Work) -> str | None:
        """Evidence from the main line may have stood here until this branch changed it."""
        branches, basis = self.branches, work.basis
        paths = [source.path or "" for source in hashed(self._sources(work, basis.fits) or ())]
        own = [
            c.id
            for c in self._own_commits
            if any(is_within(p, s) for p in c.changes for s in paths)
        ]
        commits = [branches.fork(self.tip), *own[:_MOST_OWN_VERSIONS]]
        if branches.time_of(self.tip) > work.made and basis.commit not in self._ahead:
            # The main line may have been rewritten, which keeps the dates.
            commits += branches.commits("-1", f"--before=@{work.made} +0000", self.tip)
        others = (commit for commit in commits if commit and commit != self.tip)
        return next((commit for commit in others if self.has_evidence(commit, work)), None)

    @cached_property
    def _ahead(self) -> set[str]:
        main = self.branches.main_tip
        return set(self.branches.commits(main, f"^{self.tip}") if main else ())

    @cached_property
    def _own_commits(self) -> list[Commit]:
        fork = self.branches.fork(self.tip)
        span = [f"{fork}..{self.tip}"] if fork else [self.tip]
        return [] if fork == self.tip else self.branches.log(f"-{_MOST_VERSIONS}", *span)

    def _read_log(self, starts: dict[str, int]) -> None:
        wanted = {p: time for p, time in starts.items() if self._read_since.get(p, time + 1) > time}
        if not wanted:
            return
        since = min(wanted.values())
        self._read_since |= dict.fromkeys(wanted, since)
        self._changes |= {path: [] for path in wanted}
        limit = f"--since=@{max(since - _SKEW_SECONDS, 0)} +0000"
        paths = wanted if len(wanted) <= _MOST_PATHSPECS else ()
        for commit in reversed(self.branches.log("--date-order", limit, self.tip, paths=paths)):
            for path in wanted.keys() & commit.changes:
                self._changes[path].append((commit, commit.changes[path]))

    def _brought_by(self, basis: Basis) -> str | None:
        """The commit by which the last of the edits came."""
        self._read_log(_starts([basis]))
        commits = []
        for edit in basis.edits:
            if (commit := self._bringing(edit, basis)) is None:
                break
            commits.append(commit)
        else:
            return max(commits, key=lambda each: each.time).id if commits else None
        # A file that a checkout is too old to have was not deleted there.
        is_telling = any(edit.runs for edit in basis.edits) or self.branches.shallow_checksum
        return self.tip if is_telling and self._versions.has(self.tip, basis.edits) else None

    def _bringing(self, edit: Edit, basis: Basis) -> Commit | None:
        earliest = basis.time - _SKEW_SECONDS
        changes = (each for path in self._names(edit, basis.time) for each in self._changes[path])
        recent = [each for each in changes if each[0].time >= earliest]
        for commit, blob in recent[:_MOST_VERSIONS]:
            if is_in(edit, self._versions.blob(blob)):
                if not self._is_before(commit.id, commit.time, basis.base, basis.time):
                    return commit
        return None

    def _names(self, edit: Edit, since: int) -> list[str]:
        """The edit's path, and those that the file was given here. Git merges across renames."""
        names = [edit.path]
        for name in names if edit.runs else ():
            self._read_log({name: since})
            deletions = [commit for commit, blob in self._changes[name] if blob is None]
            if deletions and (new := self.branches.renames(deletions[-1].id).get(name)):
                names += [new] if new not in names else []
        return names

    def _is_before_base(self, commit: str, time: int, base: str | None, base_time: int) -> bool:
        """Work that brings back old content did not arrive when that content first stood."""
        if base and self.branches.known([base]):
            return bool(self.branches.ancestors([commit], base))
        return time < base_time

    def _is_cut_off(self, work: Work) -> bool:
        """Whether it reached the main line before the oldest commit of this shallow clone."""
        branches = self.branches
        landed = [each for each in work.sightings if each.is_on_main]
        if not (landed and branches.shallow_checksum):
            return False
        first, fork = min(landed, key=lambda each: each.time), branches.fork(self.tip)
        if branches.known([first.commit]):
            if branches.merge_base(first.commit, self.tip):
                return False
        lead = branches.time_of(fork or self.tip) - first.time
        if lead < 0 or (lead > 0 and fork):
            return lead > 0
        if first.commit in branches.parents(self.tip):
            return True
        untouched = self._versions.lacks(self.tip, work.latest.edits)
        return not (untouched or self.is_as_before(self.tip, work))


def bound_sources(state: State, work: Work) -> dict[str, Sequence[Source]]:
    """Those of the bindings that the work names, by their hash."""
    named = {work.basis.fits, *work.basis.outdates}
    return {b.hash: b.sources for b in state.bindings_near(work.record) if b.hash in named}


def _starts(sightings: Iterable[Basis]) -> dict[str, int]:
    """Each edited path, with the earliest time at which an edit of it could have arrived."""
    latest_first = sorted(sightings, key=lambda each: -each.time)
    return {edit.path: each.time for each in latest_first for edit in each.edits}


def work_of(versions: Versions, branch: str) -> Basis | None:
    """All that a branch has beyond the main line, also after it was deleted here."""
    branches = versions.branches
    tips = branches.tips(branch) or [move.commit for move in branches.moves(branch)[:1]]
    if not tips or branch == branches.main or (fork := branches.fork(tips[0])) is None:
        return None
    tip = tips[0]
    if fork == tip and not _had_commits(versions, branch, tip):
        return None
    edits = versions.edits(fork, tip, versions.changed(fork, tip))
    return Basis(branch=branch, commit=tip, base=fork, time=branches.time_of(fork), edits=edits)


def _had_commits(versions: Versions, branch: str, tip: str) -> bool:
    """A tip on the main line is that of a merged branch, or of one that has no commits yet."""
    branches = versions.branches
    made = (m for m in branches.moves(branch) if m.subject.startswith(("commit", "cherry-pick")))
    return any(made) or branches.entry(tip, branches.main_tip or tip) != tip


def has_ended(versions: Versions, branch: str) -> bool:
    """Whether a branch has merged, or was here and is gone."""
    branches = versions.branches
    if not branches.tips(branch):
        return bool(branches.moves(branch))
    work = work_of(versions, branch)
    return bool(work and merged(versions, work))


def merged(versions: Versions, basis: Basis, tip: str | None = None) -> str | None:
    """The commit that brought the work to the main line, if one has."""
    if (tip := tip or versions.branches.main_tip) is None:
        return None
    [found] = History(versions, tip).find([Work(sightings=(basis,), made=basis.time)])
    return found.witness and versions.branches.entry(found.witness, tip)
