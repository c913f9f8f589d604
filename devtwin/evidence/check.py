"""Labels records by whether what they cite still stands."""

import os
from functools import cached_property
from zlib import crc32

from attrs import evolve

from devtwin.evidence.files import Files, families
from devtwin.evidence.locate import CHANGED, MISSING, UNBOUND, Verdict, locate
from devtwin.evidence.ties import lost_ties
from devtwin.git.worktree import Worktree
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.vocabulary import STALE, Freshness
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

# Content that a commit took away is looked for in uncommitted files only if they are this few.
_MOST_DIRTY_KIN = 200


class Checker:
    """Checks against one look at the worktree. Without a worktree no file can be checked."""

    def __init__(self, worktree: Worktree | None, folder: str = "") -> None:
        self.worktree = worktree
        self.folder = folder
        self._memo_grew = False
        self._verdicts: dict[str, list[Verdict]] = {}

    def labelled(self, record: Record) -> Record:
        if record.pending:
            return evolve(record, freshness=Freshness.DIFFERENT_BRANCH)
        verdicts = self.verdicts(record)
        return evolve(
            record,
            freshness=self.label(record, verdicts),
            lost_ties=lost_ties(self.worktree, record.ties),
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
            verdict = self._located(worktree, source, key)
        else:
            verdict = CHANGED if worktree.sees(path) else MISSING
        if verdict == MISSING:
            # Git leaves a deleted folder on disk if anything ignored is in it.
            there = worktree.on_disk(path) or ""
            is_there = os.path.isfile(there) if source.fingerprint else bool(there)
            is_unseen = is_there and not worktree.sees(path)
            in_submodule = not source.fingerprint and worktree.in_submodule(path)
            return UNBOUND if is_unseen or in_submodule else MISSING
        return verdict if is_within(verdict.path or path, self.folder) else UNBOUND

    def _located(self, worktree: Worktree, source: Source, key: str) -> Verdict:
        """What holds at HEAD holds here, unless an uncommitted change could bear on it."""
        assert source.path
        if not worktree.dirty_below(source.path):
            verdict = self._at_head(source, key)
            if verdict.path:
                if not worktree.dirty_below(verdict.path):
                    return verdict
            elif verdict.lines or not self._may_be_back(source, source.path):
                return verdict
        return locate(self.files, source)

    def _may_be_back(self, source: Source, path: str) -> bool:
        """Whether an uncommitted file seems to hold what HEAD lacks."""
        files = self.files
        if not files.worktree.dirty or source.type == "folder":
            return False
        kin = sum(len(files.dirty_families.get(family, ())) for family in families(path))
        return 0 < kin <= _MOST_DIRTY_KIN and bool(files.holding(source, files.worktree.head))

    @cached_property
    def files(self) -> Files:
        assert self.worktree
        return Files(self.worktree)

    @cached_property
    def _committed_files(self) -> Files:
        return self.files.at(self.files.worktree.head)

    def _at_head(self, source: Source, key: str) -> Verdict:
        memo = Table(self._memo, "verdict", 8, Verdict)
        if known := memo.get(key):
            return known
        verdict = locate(self._committed_files, source)
        # A blob that a partial clone lacks, or a commit that would show a rename, may be fetched
        # while HEAD stays where it is.
        files = self._committed_files
        if verdict != MISSING or (
            files.since(source.commit).known and not files.worktree.committed(source.path or "")
        ):
            memo.set(key, verdict)
            self._memo_grew = True
        return verdict

    @cached_property
    def _memo(self) -> Checkpoint:
        """Verdicts at this HEAD. With them a brief opens no git object at all."""
        worktree = self.files.worktree
        name = crc32(worktree.repository.location.git_dir.encode(errors="replace"))
        path = worktree.repository.local_file("freshness", f"{name:08x}.jsonl")
        memo = Checkpoint.open(path)
        if memo.facts != {"head": worktree.head}:
            memo = Checkpoint(path)
            memo.facts["head"] = worktree.head
        return memo

    def remember(self) -> None:
        """Keep the verdicts for the next command."""
        if self._memo_grew:
            self._memo.save()
            self._memo_grew = False


def _labelled_source(source: Source, verdict: Verdict) -> Source:
    if source.path is None:
        return source
    moved_to = None
    if verdict.path and (verdict.path, verdict.lines) != (source.path, source.lines):
        now = str(evolve(source, path=verdict.path, lines=verdict.lines))
        moved_to = now if now != str(source) else None
    return evolve(source, freshness=verdict.label, moved_to=moved_to)
