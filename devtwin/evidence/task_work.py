"""Whether the branch of a task has reached the main line. Answers are kept until a ref moves."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.branches import Branches
from devtwin.git.worktree import Worktree
from devtwin.model.basis import Basis, Work
from devtwin.model.task import TaskWork
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

if TYPE_CHECKING:
    from devtwin.evidence.versions import Versions


class Fate(NamedTuple):
    #: Whether this clone knows anything of the work.
    is_known: bool = False
    #: The commit that brought it to the main line, and when that was made.
    commit: str | None = None
    time: int = 0


class _Judged(NamedTuple):
    tips: Sequence[str]
    #: What the branch had beyond the main line at those tips.
    basis: Basis | None
    main_tip: str
    fate: Fate


class Merges:
    def __init__(self, branches: Branches, worktree: Callable[[], Worktree]) -> None:
        self.branches, self._worktree = branches, worktree
        self.work_of = cache(self._work_of)

    @cached_property
    def current_branch(self) -> str | None:
        """None on the main line, where work has nothing to wait for."""
        branch = self.branches.repository.run("branch", "--show-current").out.strip()
        return branch if branch and branch != self.branches.main else None

    @cached_property
    def _versions(self) -> "Versions":
        from devtwin.evidence.versions import Versions

        return Versions(self._worktree(), self.branches)

    @cached_property
    def _memo(self) -> Checkpoint:
        return Checkpoint.open(self.branches.repository.local_file("arrivals", "tasks.jsonl"))

    def _work_of(self, branch: str) -> Basis | None:
        from devtwin.evidence.arrival import work_of

        return work_of(self._versions, branch)

    def fates(self, works: Sequence[TaskWork], main_tip: str | None = None) -> list[Fate]:
        """Many at once cost git hardly more than one."""
        branches = self.branches
        if not works or (main_tip := main_tip or branches.main_tip) is None:
            return [Fate()] * len(works)
        judged = Table(self._memo, "judged", 8, _Judged)
        keys = {work: f"{work.branch} {work.basis and work.basis.commit}" for work in works}
        due: dict[TaskWork, _Judged] = {}
        for work, key in keys.items():
            tips, old = branches.tips(work.branch), judged.get(key)
            # Deleting a branch changes nothing of what it had.
            if old and (list(old.tips) == tips or (old.basis and not tips)):
                if old.main_tip != main_tip and not old.fate.commit:
                    due[work] = old._replace(main_tip=main_tip)
            else:
                due[work] = _Judged(tips, self.work_of(work.branch), main_tip, Fate())
        if due:
            for work, fate in zip(due, self._judge(due, main_tip), strict=True):
                judged.set(keys[work], due[work]._replace(fate=fate))
            self._memo.save()
        found = (judged.get(keys[work]) for work in works)
        return [each.fate if each else Fate() for each in found]

    def _judge(self, due: dict[TaskWork, _Judged], main_tip: str) -> list[Fate]:
        from devtwin.evidence.arrival import History

        branches, seen = self.branches, {}
        for work, judged in due.items():
            if sightings := tuple(filter(None, (judged.basis, work.basis))):
                seen[work] = Work(sightings=sightings, made=sightings[0].time)
        arrivals = History(self._versions, main_tip).find(list(seen.values()))
        fates = {}
        for work, arrival in zip(seen, arrivals, strict=True):
            commit = arrival.witness and branches.entry(arrival.witness, main_tip)
            fates[work] = Fate(True, commit, branches.time_of(commit) if commit else 0)
        return [
            fates.get(work) or Fate(bool(judged.tips) and work.branch != branches.main)
            for work, judged in due.items()
        ]
