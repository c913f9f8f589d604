"""Labels records by whether what they cite still stands."""

import os
from collections.abc import Iterable
from functools import cached_property

from attrs import evolve

from devtwin.evidence.files import Files
from devtwin.evidence.marks import HOMES, note_homes
from devtwin.evidence.memo import Memo
from devtwin.evidence.ties import NO_MOVES, Moves, lost_ties
from devtwin.evidence.verdict import CHANGED, MISSING, UNBOUND, Verdict
from devtwin.git.worktree import Worktree
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.vocabulary import STALE, Freshness


class Checker:
    """Checks against one look at the worktree. Without a worktree no file can be checked."""

    def __init__(
        self, worktree: Worktree | None, folder: str = "", moves: Moves = NO_MOVES
    ) -> None:
        self.worktree = worktree
        self.folder = folder
        self.moves = moves
        self._verdicts: dict[str, list[Verdict]] = {}
        self._homes: set[tuple[str, str]] = set()

    def labelled(self, record: Record) -> Record:
        if record.pending:
            return evolve(record, freshness=Freshness.DIFFERENT_BRANCH)
        verdicts = self.verdicts(record)
        return evolve(
            record,
            freshness=self.label(record, verdicts),
            ties=(ties := self.moves.followed(record.ties)),
            lost_ties=lost_ties(self.worktree, ties),
            sources=tuple(map(_labelled_source, record.sources, verdicts)),
        )

    def label(self, record: Record, verdicts: list[Verdict] | None = None) -> Freshness:
        if record.pending:
            return Freshness.DIFFERENT_BRANCH
        labels = [verdict.label for verdict in verdicts or self.verdicts(record)]
        return min([self._applicability(record), *labels], key=lambda label: label.rank)

    def is_stale(self, record: Record) -> bool:
        """A source that cannot be checked outranks a changed one in the label, but is no excuse."""
        changed = any(verdict.label in STALE for verdict in self.verdicts(record))
        return changed and self._applicability(record) == Freshness.CURRENT

    def verdicts(self, record: Record) -> list[Verdict]:
        if (key := record.record_hash[7:31]) not in self._verdicts:
            self._verdicts[key] = [
                self._verdict(source, f"{key}{place}")
                for place, source in enumerate(record.sources)
            ]
        return self._verdicts[key]

    def check_all(self, records: Iterable[Record | None]) -> list[Record]:
        """The same records, checked file by file, since only so many stay parsed."""
        found = list(filter(None, records))
        for record in sorted(found, key=lambda each: [s.path or "" for s in each.sources]):
            self.verdicts(record)
        return found

    def _applicability(self, record: Record) -> Freshness:
        applies, worktree = record.applicability, self.worktree
        if record.pending or (applies.branch and applies.branch != (worktree and worktree.branch)):
            return Freshness.DIFFERENT_BRANCH
        if applies.revision and applies.revision != (worktree and worktree.head):
            return Freshness.DIFFERENT_REVISION
        return Freshness.CURRENT

    def _verdict(self, source: Source, key: str) -> Verdict:
        worktree, path = self.worktree, source.path
        if path is None:
            return Verdict(Freshness.CURRENT)
        if worktree is None:
            return UNBOUND
        if source.fingerprint:
            verdict = self._memo.locate(source, key)
        else:
            verdict = CHANGED if worktree.sees(path) else MISSING
        if verdict.path and verdict.path != path and source.symbol:
            self._homes.add((path, verdict.path))
        if verdict == MISSING:
            # Git leaves a deleted folder on disk if anything ignored is in it.
            there = worktree.on_disk(path) or ""
            is_there = os.path.isfile(there) if source.fingerprint else bool(there)
            is_unseen = is_there and not worktree.sees(path)
            in_submodule = not source.fingerprint and worktree.in_submodule(path)
            return UNBOUND if is_unseen or in_submodule else MISSING
        return verdict if is_within(verdict.path or path, self.folder) else UNBOUND

    @cached_property
    def files(self) -> Files:
        assert self.worktree
        return Files(self.worktree)

    @cached_property
    def _memo(self) -> Memo:
        return Memo(self.files)

    def remember(self) -> None:
        """Keep the verdicts for the next command."""
        if self.worktree:
            self._memo.save()
            if self._homes:
                note_homes(self.worktree.repository.local_file(HOMES), self._homes)


def _labelled_source(source: Source, verdict: Verdict) -> Source:
    if source.path is None:
        return source
    moved_to = None
    if verdict.path and (verdict.path, verdict.lines) != (source.path, source.lines):
        now = str(evolve(source, path=verdict.path, lines=verdict.lines))
        moved_to = now if now != str(source) else None
    return evolve(source, freshness=verdict.label, moved_to=moved_to, remarks=verdict.remarks)
