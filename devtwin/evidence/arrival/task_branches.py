"""Whether the branch of a task has reached the main line. Answers are kept until that moves."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.arrival.branches import Branches
from devtwin.git.worktree import Worktree
from devtwin.model.basis import Basis, Work
from devtwin.model.task import TaskWork
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

if TYPE_CHECKING:
    from devtwin.evidence.arrival.versions import Versions


class Fate(NamedTuple):
    #: Whether this clone knows anything of the work.
    is_known: bool = False
    #: The commit that brought it to the main line, and when that was made.
    commit: str | None = None
    time: int = 0
    #: Without that: a commit that may have brought it in another form.
    likely: str | None = None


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
        self._known: dict[TaskWork, Fate] = {}

    @property
    def current_branch(self) -> str | None:
        """None on the main line, where work has nothing to wait for."""
        branch = self.branches.current
        return branch if branch != self.branches.main else None

    @cached_property
    def _versions(self) -> "Versions":
        from devtwin.evidence.arrival.versions import Versions

        return Versions(self._worktree(), self.branches)

    @cached_property
    def _memo(self) -> Checkpoint:
        return Checkpoint.open(self.branches.repository.local_file("arrivals", "tasks.jsonl"))

    def _work_of(self, branch: str) -> Basis | None:
        from devtwin.evidence.arrival.history import work_of

        return work_of(self._versions, branch)

    def fate(self, work: TaskWork, others: Callable[[], Iterable[TaskWork]]) -> Fate:
        """The first call also judges the others that are likely to be asked for."""
        if work not in self._known:
            works = list({work, *(() if self._known else others())})
            self._known.update(zip(works, self.fates(works), strict=True))
        return self._known[work]

    def fates(self, works: Sequence[TaskWork], main_tip: str | None = None) -> list[Fate]:
        """Many at once cost git hardly more than one."""
        branches = self.branches
        if not works or (main_tip := main_tip or branches.main_tip) is None:
            return [Fate()] * len(works)
        judged = Table(self._memo, "fates", 8, _Judged)
        keys = {work: f"{work.branch} {work.basis and work.basis.commit}" for work in works}
        due: dict[TaskWork, _Judged] = {}
        for work, key in keys.items():
            tips, old = branches.tips(work.branch), judged.get(key)
            is_same = old is not None and list(old.tips) == tips
            if old and old.fate.commit:
                is_due = bool(tips) and not is_same
            else:
                # Nothing can merge while the main line stands still.
                is_settled = is_same or (old is not None and old.fate.is_known and bool(tips))
                is_due = not (old and old.main_tip == main_tip and is_settled)
            if is_due and work.branch != branches.main:
                basis = old.basis if old and is_same and tips else self.work_of(work.branch)
                # Deleting a branch changes nothing of what it had.
                due[work] = _Judged(tips, basis or (old.basis if old else None), main_tip, Fate())
        if due:
            for work, fate in zip(due, self._judge(due, main_tip), strict=True):
                judged.set(keys[work], due[work]._replace(fate=fate))
            self._memo.save()
        found = (judged.get(keys[work]) for work in works)
        return [each.fate if each else Fate() for each in found]

    def _judge(self, due: dict[TaskWork, _Judged], main_tip: str) -> list[Fate]:
        from devtwin.evidence.arrival.history import History

        branches, seen = self.branches, {}
        for work, judged in due.items():
            if sightings := tuple(filter(None, (judged.basis, work.basis))):
                seen[work] = Work(sightings=sightings, made=sightings[0].time)
        history, fates = History(self._versions, main_tip), {}
        for work, arrival in zip(seen, history.find(list(seen.values())), strict=True):
            commit, likely = arrival.witness and branches.entry(arrival.witness, main_tip), None
            if arrival.has_changed and not commit:
                is_gone = branches.sees_all and not due[work].tips
                likely = history.likely_merge(seen[work].basis, is_gone=is_gone)
            when = branches.time_of(at) if (at := commit or likely) else 0
            fates[work] = Fate(True, commit, when, likely)
        return [fates.get(work) or Fate(bool(judged.tips)) for work, judged in due.items()]
