"""Which writes to records have not arrived at a commit. The answer is kept, and follows HEAD.

When HEAD moves, only the writes that the commits in between could bear on are looked at again.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.arrival.branches import Branches
from devtwin.git.worktree import Worktree
from devtwin.model.basis import UNSEEN_SECONDS, Absence
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import ListTable, Table

if TYPE_CHECKING:
    from devtwin.evidence.arrival.history import Arrival, History
    from devtwin.evidence.arrival.versions import Versions
    from devtwin.model.basis import Work
    from devtwin.model.source import Source

# After a longer way it is quicker to start again.
_MOST_COMMITS_FOLLOWED = 1000
_DAY = 24 * 3600
_OUTDATING = ("added", "superseded", "retired")


class _Judgement(NamedTuple):
    checksum: int
    #: The commits that show its other writes to have arrived. An empty one must be asked again.
    witnesses: Sequence[str]
    #: Where a change could bring back outdated code, or alter a record's status.
    paths: Sequence[str] = ()


class Ledger:
    def __init__(self, name: str, worktree: Worktree, branches: Branches, now: int) -> None:
        """The commit is the worktree's HEAD."""
        self.worktree, self.branches, self.now = worktree, branches, now
        self._path = worktree.repository.local_file("arrivals", f"{name}.jsonl")
        self._open(Checkpoint.open(self._path))
        #: The records that were judged anew since `settle` last returned them.
        self._touched: set[str] = set()

    def _open(self, memo: Checkpoint) -> None:
        self.memo = memo
        self._judged = Table(memo, "judged", 8, _Judgement)
        #: Records that were taken out with their code, or took out others, and that code is back.
        self.returned = Table(memo, "returned", 1, bool)
        self.absences = ListTable(memo, "absent", 2, Absence)

    @cached_property
    def versions(self) -> "Versions":
        from devtwin.evidence.arrival.versions import Versions

        return Versions(self.worktree, self.branches)

    @cached_property
    def _view(self) -> dict[str, object]:
        worktree, branches = self.worktree, self.branches
        return {
            "head": worktree.head,
            "refs": [branches.checksum, worktree.branch],
            "shallow": branches.shallow_checksum,
            "day": self.now // _DAY,
        }

    def is_settled(self, state: State) -> bool:
        return self.memo.facts == {**self._view, "board": state.variants_checksum}

    def absent(self, state: State, record_id: str) -> Sequence[Absence]:
        if not self.is_settled(state):
            self.judge(state, [record_id])
        return self.absences[record_id]

    def judge(self, state: State, records: Iterable[str]) -> None:
        self._follow()
        self._judge(state, ((each, state.variant_checksums.get(each) or 0) for each in records))

    def settle(self, state: State) -> set[str]:
        """Judge every record that is due, and return all that were."""
        self._follow()
        checksums = dict(state.variant_checksums.items())
        for record_id in {*self._judged, *self.absences} - checksums.keys():
            self._forget(record_id)
        self._judge(state, checksums.items())
        self.memo.facts["board"] = state.variants_checksum
        touched, self._touched = self._touched, set()
        return touched

    def _forget(self, record_id: str) -> None:
        self._judged.discard(record_id)
        self.absences.discard(record_id)
        self.returned.discard(record_id)
        self._touched.add(record_id)
        self.memo.facts.pop("board", None)

    def _follow(self) -> None:
        """Forget what the way from the last HEAD and refs to these may have changed."""
        facts, view = self.memo.facts, self._view
        if facts.items() >= view.items():
            return
        way = self._way(facts.get("head")) if facts.get("shallow") == view["shallow"] else None
        if way is None:
            self._open(Checkpoint(self._path))
        else:
            commits, paths = way
            for record_id, judged in self._judged.items():
                if not (commits.isdisjoint(judged.witnesses) and paths.isdisjoint(judged.paths)):
                    self._forget(record_id)
            for absence in all_of(self.absences):
                is_near = not (
                    commits.isdisjoint(absence.commits) and paths.isdisjoint(absence.paths)
                )
                if is_near or self._may_have_news(absence, facts["day"] != view["day"]):
                    self._forget(absence.record)
        self.memo.facts.update(view)
        self.memo.facts.pop("board", None)

    def _may_have_news(self, absence: Absence, is_another_day: bool) -> bool:
        # The main line moves all the time, and that is no news of what it already has.
        tips = [] if absence.is_on_main else self.branches.tips(absence.branch)
        may_be_dropped = not (tips or absence.is_on_main or absence.is_dropped)
        is_due = absence.is_open or (is_another_day and may_be_dropped)
        return is_due or tuple(tips) != tuple(absence.tips)

    def _way(self, old: str | None) -> tuple[set[str], set[str]] | None:
        """The commits that only one of the two has, and the files and folders that they changed."""
        head = self.worktree.head
        if old == head:
            return {""}, set()
        log = self.branches.log(f"-{_MOST_COMMITS_FOLLOWED}", f"{old}...{head}") if old else []
        if not 0 < len(log) < _MOST_COMMITS_FOLLOWED:
            return None
        files = {path for commit in log for path in commit.changes}
        return {"", *(commit.id for commit in log)}, with_folders(files)

    def has_ended(self, branch: str) -> bool:
        """Whether a branch has merged, or was here and is gone."""
        ended, checksum = Table(self.memo, "ended", 1, str), f"{self.branches.checksum} "
        if not (ended.get(branch) or "").startswith(checksum):
            from devtwin.evidence.arrival.history import has_ended

            ended.set(branch, f"{checksum}{has_ended(self.versions, branch)}")
            # What was judged anew may be kept only with all that follows from it.
            if not self._touched:
                self.memo.save()
        return ended.get(branch) == f"{checksum}True"

    def history(self, state: State, commit: str) -> "History":
        return history_of(self.versions, state, commit)

    def _judge(self, state: State, checksums: Iterable[tuple[str, int]]) -> None:
        due = {i: m for i, m in checksums if m and (self._judged.get(i) or (0,))[0] != m}
        if not due:
            return
        works = [(i, work) for i in due for work in state.works(i) if work.rests_on_code]
        witnesses: dict[str, set[str]] = {record_id: set() for record_id in due}
        absences: dict[str, list[Absence]] = {}
        outdating: dict[str, Work] = {}
        if works:
            absent = []
            for (record_id, work), arrival in zip(works, self._find(state, works), strict=True):
                if arrival.arrived:
                    witnesses[record_id].add(arrival.witness or "")
                    if work.action in _OUTDATING and work.basis.outdates:
                        outdating[record_id] = work
                else:
                    absent.append((record_id, work, arrival))
            for absence in self._explained(state, absent):
                absences.setdefault(absence.record, []).append(absence)
        for record_id, checksum in due.items():
            self._forget(record_id)
            last, paths = outdating.get(record_id), []
            if last and (head := self.worktree.head):
                paths = sorted(_paths(state, last))
                if self.history(state, head).is_as_before(head, last):
                    self.returned.set(record_id, True)
            if record_id in state.unsettled and (card := state.live_cards.get(record_id)):
                paths = sorted({*paths, *(place.path for place in card.places)})
            self._judged.set(record_id, _Judgement(checksum, sorted(witnesses[record_id]), paths))
            if record_id in absences:
                self.absences.set(record_id, absences[record_id])

    def _find(self, state: State, works: "list[tuple[str, Work]]") -> "list[Arrival]":
        from devtwin.evidence.arrival.history import Arrival

        if (head := self.worktree.head) is None:
            return [Arrival(False)] * len(works)
        return self.history(state, head).find([work for _, work in works])

    def _explained(
        self, state: State, absent: "list[tuple[str, Work, Arrival]]"
    ) -> Iterable[Absence]:
        """Says of each whether its branch is alive, has merged or was given up."""
        main = self.branches.main_tip or self.worktree.head
        history = self.history(state, main or "")
        if not (absent and main):
            merged, dropped = {work for _, work, _ in absent if work.is_on_main}, set()
        else:
            nameless = [work for _, work, _ in absent if history.trail.is_nameless(work)]
            asked = nameless if main != self.worktree.head else []
            merged = {w for w, found in zip(asked, history.find(asked), strict=True) if found[0]}
            unmerged = [work for work in nameless if work not in merged]
            dropped = history.trail.dropped(unmerged, self.now, partial(_has_ended, state))
            merged |= {work for _, work, _ in absent if history.trail.is_on_main(work)}
        for record_id, work, arrival in absent:
            latest = work.latest
            has_branch = bool(self.branches.tips(latest.branch))
            history_may_tell = (
                (arrival.is_open and has_branch)
                or bool(
                    self.branches.local_tip(latest.branch) and history.trail.may_have_moved_on(work)
                )
                or work in dropped
                or (work in merged and not work.is_on_main)
                or bool(latest.branch and not has_branch and self.branches.moves(latest.branch))
                or (latest.worktree is not None and latest.worktree == self.versions.worktree_id)
                or (latest.branch == self.branches.main and not work.is_on_main)
            )
            yield Absence(
                record_id,
                work.basis.id,
                work.action,
                work.author,
                work.latest.branch,
                sorted({*_paths(state, work), *arrival.paths}),
                [each.commit for each in work.sightings],
                work in merged,
                work in dropped,
                history_may_tell
                and not (work in dropped and self.now - work.made > UNSEEN_SECONDS),
                [] if work in merged else self.branches.tips(latest.branch),
                work in dropped and self.versions.rewrites(self.worktree.head, latest.edits),
            )


def history_of(versions: "Versions", state: State, commit: str) -> "History":
    from devtwin.evidence.arrival.history import History

    return History(versions, commit, lambda work, name: _bound_sources(state, work).get(name))


def _bound_sources(state: State, work: "Work") -> "dict[str, Sequence[Source]]":
    named = {work.basis.fits, *work.basis.outdates}
    return {b.hash: b.sources for b in state.bindings_near(work.record) if b.hash in named}


def _has_ended(state: State, work: "Work") -> bool:
    record = state.stored.record(work.record)
    return bool(record and record.branch_ended and work.action == "added")


def _paths(state: State, work: "Work") -> set[str]:
    sources = (source for each in _bound_sources(state, work).values() for source in each)
    edited = {edit.path for each in work.sightings for edit in each.edits}
    return edited | {source.path for source in sources if source.path}


def all_of(absences: ListTable[Absence]) -> list[Absence]:
    return [absence for listed in absences.values() for absence in listed]


def with_folders(paths: Collection[str]) -> set[str]:
    found = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found
