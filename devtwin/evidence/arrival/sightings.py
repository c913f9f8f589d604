"""What this clone knows of a piece of work since it was noted: committed, edited again, dropped."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import islice

from attrs import evolve

from devtwin.evidence.arrival.branches import Move
from devtwin.evidence.arrival.seams import is_partly_in, is_untouched
from devtwin.evidence.arrival.versions import Versions
from devtwin.model.basis import UNSEEN_SECONDS, Basis, Edit, Work

_MOST_COMMITS_TRIED = 20


class Trail:
    def __init__(self, versions: Versions, holds: Callable[[str, Basis], object]) -> None:
        """`holds` says whether a sighting is in a commit's history."""
        self._versions, self._branches, self._holds = versions, versions.branches, holds

    def later(self, work: Work) -> list[Basis]:
        """The sightings that the log lacks, oldest first."""
        if work.is_on_main or not work.latest.edits:
            return []
        found, lines = [], work.lines
        if self.is_mine(work.latest) and (committed := self._committed(work.latest)):
            found = lines = [committed]
        tips: dict[str, tuple[str, Basis]] = {}
        for line in lines:
            for branch, tip in self._tips_with(line, {each.branch for each in lines}):
                tips.setdefault(branch, (tip, line))
        for branch, (tip, line) in tips.items():
            if not self._versions.has(tip, line.edits):
                found = [*found, *filter(None, [self._edited(line, branch, tip)])]
        noted = {each.edits for each in work.sightings if not each.worktree}
        return [each for each in found if not each.edits or each.edits not in noted]

    def is_uncommitted_here(self, work: Work) -> bool:
        """Whether it still lies in this worktree, perhaps edited again."""
        latest = work.latest
        if not self.is_mine(latest) or self._versions.lacks(None, latest.edits):
            return False
        if any(self._was_restored(edit, work.made) for edit in latest.edits):
            self._branches.note_discarded(latest.id)
        since = self._moves_since(latest)
        return self._survives(None, latest, since) and not self._committed(latest)

    def _was_restored(self, edit: Edit, since: int) -> bool:
        """The index has the time at which git last found a file to be the same as its entry."""
        repository = self._branches.repository
        options = ("-C", repository.root, "--literal-pathspecs", "ls-files", "--stage", "--debug")
        printed = repository.run(*options, "--", edit.path).out
        entry = re.match(r"(?s)\d+ (\w+) .*?\n  mtime: (\d+)", printed)
        if entry is None or int(entry[2]) <= since:
            return False
        return is_untouched(edit, self._versions.blob(entry[1]))

    def is_mine(self, basis: Basis) -> bool:
        """Whether it is uncommitted work of this worktree."""
        return basis.worktree is not None and basis.worktree == self._versions.worktree_id

    def _moves_since(self, basis: Basis) -> list[Move]:
        """Where HEAD has been since the write, oldest first."""
        moves = self._branches.moves(None)
        checksums = [move.checksum for move in moves]
        return moves[: checksums.index(basis.after)][::-1] if basis.after in checksums else []

    def _survives(self, commit: str | None, basis: Basis, since: Sequence[Move]) -> bool:
        """After a reset, a stash or a restore, a change in the same place may be other work."""
        discarded = self._branches.discarded_after(basis.id) if basis.worktree else None
        is_restored = discarded and discarded in (basis.after, *(move.checksum for move in since))
        return not (is_restored or any(map(_is_reset, since))) or any(
            is_partly_in(edit, self._versions.seams(commit, edit.path)) for edit in basis.edits
        )

    def _committed(self, basis: Basis) -> Basis | None:
        """The first commit made here since that changed the places of uncommitted work."""
        versions, moves, edits = self._versions, self._moves_since(basis), basis.edits
        made_here = [n for n, move in enumerate(moves) if move.subject.startswith("commit")]
        for place in made_here[:_MOST_COMMITS_TRIED]:
            commit, branch = moves[place].commit, moves[place].branch
            before = moves[place - 1].commit if place else basis.commit
            if versions.lacks(commit, edits) or not versions.redone(before, commit, edits):
                continue
            if not self._survives(commit, basis, moves[:place]):
                return None
            if not versions.has(commit, edits):
                edits = versions.redone(basis.base or before, commit, edits)
            return evolve(
                basis, branch=branch, commit=commit, worktree=None, after=None, edits=edits
            )
        return None

    def _tips_with(self, basis: Basis, others: Set[str | None]) -> Iterator[tuple[str, str]]:
        """Each branch and tip that has the work in some form, less those of its other lines."""
        branches = self._branches
        if (name := basis.branch) and branches.tips(name) != [basis.commit]:
            if tip := self._rewritten_on(name, basis):
                yield name, tip
            last = [move.commit for move in branches.moves(name)[:1]]
            for tip in dict.fromkeys(last + branches.tips(name)):
                if branches.fork(tip) != tip and self._holds(tip, basis):
                    yield name, tip
        if basis.worktree:
            return
        for name in sorted(branches.holding(basis.commit) - others):
            yield name, branches.tips(name)[0]
        # A branch that was renamed, or begun on this one, and then rebased.
        if (name := branches.current) and name not in others:
            if (tip := self._rewritten_on(name, basis)) and self._has_own_edits(tip, basis):
                yield name, tip

    def _rewritten_on(self, branch: str, basis: Basis) -> str | None:
        """The tip of a branch that has been at the work's commit, and has not let go of it."""
        moves = [] if basis.worktree else self._branches.moves(branch)
        commits = [move.commit for move in moves]
        if basis.commit not in commits or self._versions.lacks(tip := commits[0], basis.edits):
            return None
        if self._survives(tip, basis, moves[: commits.index(basis.commit)]):
            return tip
        # Commits are often squashed by a soft reset.
        is_own = branch == basis.branch != self._branches.main
        return tip if is_own and self._has_own_edits(tip, basis) else None

    def after_leaving_main(self, landing: Basis) -> list[Move] | None:
        """Where the main line went here since a commit that it has no longer, oldest first."""
        branches = self._branches
        moves = branches.moves(branches.main) if branches.main else []
        commits = [move.commit for move in moves]
        if landing.commit not in commits[1:] or landing.commit == commits[0]:
            return None
        if any(branches.ancestors([landing.commit], tip) for tip in branches.tips(branches.main)):
            return None
        return moves[: commits.index(landing.commit)][::-1]

    def is_on_main(self, work: Work) -> bool:
        """As the log says, unless the main line was reset here to before it."""
        since = (self.after_leaving_main(each) for each in work.sightings if each.is_on_main)
        return any(moves is None or not _is_reset(moves[0]) for moves in since)

    def _has_own_edits(self, tip: str, basis: Basis) -> bool:
        fork = self._branches.fork(tip)
        return bool(fork and self._versions.redone(fork, tip, basis.edits))

    def _edited(self, basis: Basis, branch: str, tip: str) -> Basis | None:
        versions, fork = self._versions, self._branches.fork(tip) or basis.base
        if fork is None:
            return None
        edits = versions.redone(fork, tip, basis.edits)
        if fork != tip and not edits:
            # The file was renamed, or the change taken back. It goes with the rest of the branch.
            edits = versions.edits(fork, tip, versions.changed(fork, tip))
        time = self._branches.time_of(fork)
        return Basis(id=basis.id, branch=branch, commit=tip, base=fork, time=time, edits=edits)

    def dropped(
        self, works: Sequence[Work], now: int, is_logged: Callable[[Work], bool]
    ) -> set[Work]:
        """Of works that are on no branch of their own, those that nothing else has either.

        A clone that sees too little to tell goes by whether a fuller one has logged that.
        """
        if not works:
            return set()
        branches = self._branches
        lines = {w: w._replace(sightings=(*w.sightings, *self.later(w))).lines for w in works}
        commits = {each.commit for found in lines.values() for each in found if not each.worktree}
        known = branches.known(commits)
        unreachable = branches.outside(known, "--exclude=refs/devtwin*", "--all")

        def is_dropped(work: Work, latest: Basis) -> bool:
            if latest.branch != branches.main and branches.tips(latest.branch):
                return self.is_mine(latest) and not branches.has_stash_since(work.made)
            if latest.commit in known and not latest.worktree:
                return latest.commit in unreachable
            if self.is_mine(latest):
                return not branches.has_stash_since(work.made)
            clone = (self._versions.worktree_id or "").partition("/")[0]
            if latest.branch not in (None, branches.main) and latest.worktree:
                if latest.worktree.partition("/")[0] == clone:
                    return True
            return now - work.made > UNSEEN_SECONDS and (branches.sees_all or is_logged(work))

        gone = (work for work in works if all(is_dropped(work, each) for each in lines[work]))
        return {work for work in gone if not any(map(self._is_in_another_branch, lines[work]))}

    def _is_in_another_branch(self, basis: Basis) -> bool:
        """As after a squash into a release branch, or into the one that it was stacked on."""
        tips = self._branches.tips_since(basis.time) if basis.edits else []
        changed = (tip for tip in tips if not self._versions.lacks(tip, basis.edits))
        return any(self._holds(tip, basis) for tip in islice(changed, _MOST_COMMITS_TRIED))

    def may_have_moved_on(self, work: Work) -> bool:
        """Whether its own branch here lacks it in the form that the log knows."""
        tip = self._branches.local_tip(work.latest.branch)
        has_changed = (
            tip and tip != work.latest.commit and not self._versions.has(tip, work.latest.edits)
        )
        return bool(has_changed) or self.is_on_no_branch(work)

    def is_on_no_branch(self, work: Work) -> bool:
        """Whether it is off the main line, and on no branch that still exists."""
        latest, branches = work.latest, self._branches
        has_branch = latest.branch != branches.main and branches.tips(latest.branch)
        return (self.is_mine(latest) or not has_branch) and not self.is_on_main(work)


def _is_reset(move: Move) -> bool:
    return move.subject.startswith(("reset:", "branch: Reset"))
