"""Which writes to records have not arrived at a commit. The answer is kept, and follows HEAD.

A record is judged again only if it has changed, or if the way from the last HEAD to this one
passes a commit or a file that its judgement rests on.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from devtwin.evidence.arrival.branches import Branches
from devtwin.git.worktree import Worktree
from devtwin.model.basis import Absence
from devtwin.model.project import with_folders
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import ListTable, SetTable, Table

if TYPE_CHECKING:
    from devtwin.evidence.arrival.versions import Versions

# Raise the number with any change to how arrival is judged, or to these tables.
_RULES = 2
# After a longer way it is quicker to start again.
_MOST_COMMITS_FOLLOWED = 1000
_DAY = 24 * 3600
#: Stands among the commits and paths that a judgement rests on, for any move of any ref.
ANY_MOVE = ""


class ArrivalCache:
    def __init__(self, name: str, worktree: Worktree, branches: Branches, now: int) -> None:
        """The commit is the worktree's HEAD."""
        self.worktree, self.branches, self.now = worktree, branches, now
        self._path = branches.cache_path(name, ".jsonl")
        self._open(Checkpoint.open_if_sound(self._path))
        #: The records that were forgotten or judged anew since `settle` last returned them.
        self._touched: set[str] = set()

    def _open(self, pages: Checkpoint) -> None:
        self.pages = pages
        #: The checksum that each record had when it was judged, on pages like the fold's own.
        self._judged = Table(pages, "judged", 32, int)
        #: A commit or a path, to the records whose judgement rests on it or once did.
        self._resting_on = SetTable(pages, "rests", 32)
        #: Records that were taken out with their code, or took out others, and that code is back.
        self.returned = Table(pages, "returned", 1, bool)
        self.absences = ListTable(pages, "absent", 2, Absence)

    @cached_property
    def versions(self) -> "Versions":
        from devtwin.evidence.arrival.versions import Versions

        return Versions(self.worktree, self.branches)

    @cached_property
    def _view(self) -> dict[str, object]:
        return {
            "head": self.worktree.head,
            "refs": [self.branches.checksum, self.worktree.branch],
            "ground": [_RULES, self.branches.shallow_checksum],
            "day": self.now // _DAY,
        }

    def is_settled(self, state: State) -> bool:
        facts = self.pages.facts
        return facts.get("board") == state.variants_checksum and facts.items() >= self._view.items()

    def absent(self, state: State, record_id: str) -> Sequence[Absence]:
        if not self.is_settled(state):
            self.judge(state, [record_id])
        return self.absences[record_id]

    def all_absences(self) -> list[Absence]:
        return list(chain.from_iterable(self.absences.values()))

    def settle(self, state: State) -> set[str]:
        """Judge every record that is due, and return all that were."""
        self._follow()
        facts, due = self.pages.facts, set(self._touched)
        both = list(zip(state.variant_checksums.pages(), self._judged.pages(), strict=True))
        for place, ((checksum, now), (_, then)) in enumerate(both):
            if checksum is None or facts.get("pages", [])[place : place + 1] != [checksum]:
                due.update(record_id for record_id, _ in now().items() ^ then().items())
        self.judge(state, due)
        facts.update(board=state.variants_checksum, pages=[page[0] for page, _ in both])
        touched, self._touched = self._touched, set()
        return touched

    def judge(self, state: State, records: Iterable[str]) -> None:
        self._follow()
        checksums = state.variant_checksums
        due = sorted(each for each in records if checksums.get(each) != self._judged.get(each))
        if not due:
            return
        from devtwin.evidence.arrival.judging import judgements

        resting: dict[str, dict[str, bool]] = {}
        for record_id, found in judgements(self.versions, state, due, self.now).items():
            self._forget(record_id)
            self._judged.keep(record_id, checksums.get(record_id))
            self.returned.keep(record_id, found.is_undone)
            self.absences.keep(record_id, found.absences)
            for key in found.rests_on:
                resting.setdefault(key, {})[record_id] = True
        for key, members in resting.items():
            self._resting_on.change(key, members)

    def _forget(self, record_id: str) -> None:
        for table in (self._judged, self.absences, self.returned):
            table.discard(record_id)
        self._touched.add(record_id)
        self.pages.facts.pop("board", None)

    def _follow(self) -> None:
        """Forget what the way from the last HEAD and refs to these may have changed."""
        facts, view = self.pages.facts, self._view
        if facts.items() >= view.items():
            return
        way = self._way(facts["head"]) if facts.get("ground") == view["ground"] else None
        if way is None:
            self._open(Checkpoint(self._path))
        else:
            is_another_day = facts["day"] != view["day"]
            due = {a.record for a in self.all_absences() if self._may_have_news(a, is_another_day)}
            for key in {ANY_MOVE, *way}:
                due.update(self._resting_on[key])
                self._resting_on.discard(key)
            for record_id in due:
                self._forget(record_id)
        self.pages.facts.update(view)
        self.pages.facts.pop("board", None)

    def _may_have_news(self, absence: Absence, is_another_day: bool) -> bool:
        # The main line moves all the time, and that is no news of what it already has.
        tips = [] if absence.is_on_main else self.branches.tips(absence.branch)
        may_be_dropped = not (tips or absence.is_on_main or absence.is_dropped)
        is_due = absence.follows_any_move or (is_another_day and may_be_dropped)
        return is_due or tuple(tips) != tuple(absence.tips)

    def _way(self, old: str | None) -> set[str] | None:
        """The commits that only one of the two has, and the files and folders that they changed."""
        head = self.worktree.head
        if old == head:
            return set()
        log = self.branches.log(f"-{_MOST_COMMITS_FOLLOWED}", f"{old}...{head}") if old else []
        if not 0 < len(log) < _MOST_COMMITS_FOLLOWED:
            return None
        files = {path for commit in log for path in commit.changes}
        return {commit.id for commit in log} | with_folders(files)

    def has_ended(self, branch: str) -> bool:
        """Whether a branch has merged, or was here and is gone."""
        ended, checksum = Table(self.pages, "ended", 1, str), f"{self.branches.checksum} "
        if not (ended.get(branch) or "").startswith(checksum):
            from devtwin.evidence.arrival.history import has_ended

            ended.set(branch, f"{checksum}{has_ended(self.versions, branch)}")
            # What was judged anew may be kept only with all that follows from it.
            if not self._touched:
                self.pages.save()
        return ended.get(branch) == f"{checksum}True"
