"""Verdicts kept between commands. With them a brief opens no git object and loads no parser."""

import os
from functools import cache, cached_property
from itertools import product
from posixpath import basename
from typing import NamedTuple
from zlib import crc32

from devtwin.evidence.files import Files, families, is_kin
from devtwin.evidence.verdict import CHANGED, MISSING, Verdict
from devtwin.model.source import RemarkKind, Source
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

# Changed files are read for content that was lost only if they are this few.
_MOST_READ = 200
_MOST_ASKED = 3
# Raise the number with any change to how a source is judged.
_RULES = 21


class Kept(NamedTuple):
    verdict: Verdict
    head: str | None
    #: The versions of the files that it rests on, if it rests on nothing else.
    versions: str | None
    #: Where the clone lacked the cited blob, which may change the verdict: how shallow it was.
    depth: str | None


class Memo:
    def __init__(self, files: Files) -> None:
        self._files, self._worktree = files, files.worktree
        self._has_grown = False
        self._asked: set[str | None] = set()
        self._at = cache(files.at)

    def locate(self, source: Source, key: str) -> Verdict:
        """What holds at HEAD holds here, unless an uncommitted change could bear on it."""
        assert source.path
        dirty_below = self._worktree.dirty_below
        if not dirty_below(source.path):
            verdict = self._recalled(self._committed, source, key)
            paths = (verdict.path or source.path, *_bearing_on(self._files, source, verdict))
            if not any(map(dirty_below, paths)):
                if verdict.path or verdict.lines or not self._may_be_back(source, source.path):
                    return verdict
        return self._recalled(self._files, source, f"{key}+")

    def save(self) -> None:
        if self._has_grown:
            self._checkpoint.save()
            self._has_grown = False

    def _recalled(self, files: Files, source: Source, key: str) -> Verdict:
        worktree, is_committed = files.worktree, files is self._committed
        kept = self._table.get(key)
        if kept and kept.depth in (None, self._depth):
            if is_committed and kept.head == worktree.head:
                return kept.verdict
            if (is_committed and self._is_untouched(source, kept)) or (
                kept.versions and kept.versions == _versions(files, source, kept.verdict)
            ):
                if kept.head == worktree.head:
                    return kept.verdict
                has_gained_blob = kept.depth and _has_blob(files, source)
                if not (_blames_a_constant(kept.verdict) or has_gained_blob):
                    return self._keep(key, kept._replace(head=worktree.head))
        from devtwin.evidence.locate import locate

        verdict = locate(files, source)
        versions = _versions(files, source, verdict)
        if not (versions or (is_committed and _is_final(files, source, verdict))):
            return verdict
        depth = self._depth if source.symbol and not _has_blob(files, source) else None
        return self._keep(key, Kept(verdict, worktree.head, versions, depth))

    def _is_untouched(self, source: Source, kept: Kept) -> bool:
        """Whether the commits since left alone what it rests on, and all that a search may find."""
        verdict, path = kept.verdict, source.path or ""
        changed = None if source.type == "folder" else self._changed_since(kept.head)
        if changed is None or not changed.isdisjoint([path, verdict.path, *verdict.reads]):
            return False
        if kept.versions or (not source.lines and (verdict == CHANGED or verdict.path == path)):
            return True
        if len(changed) > _MOST_READ or basename(path) in map(basename, changed):
            return False
        code = source.fingerprint and source.fingerprint.code
        constants = (name.rpartition(".")[2] for name, _ in code.constants) if code else ()
        names = [
            name.encode(errors="replace").split(b".") for name in (source.symbol or "", *constants)
        ]
        for files, each in product((self._at(kept.head), self._committed), changed):
            text = files.text(each) if is_kin(path, each) else None
            if text and any(all(word in text.data for word in name) for name in names):
                return False
            if source.blob and files.clean_id(each) == source.blob:
                return False
        return True

    def _changed_since(self, commit: str | None) -> set[str] | None:
        """Each earlier commit costs a call to git, so only a few are asked about."""
        if len(self._asked) < _MOST_ASKED:
            self._asked.add(commit)
        return self._worktree.changed_since(commit) if commit in self._asked else None

    def _keep(self, key: str, kept: Kept) -> Verdict:
        self._table.set(key, kept)
        self._has_grown = True
        return kept.verdict

    def _may_be_back(self, source: Source, path: str) -> bool:
        """Whether an uncommitted file seems to hold what HEAD lacks."""
        files, head = self._files, self._worktree.head
        if not self._worktree.dirty or source.type == "folder":
            return False
        kin = sum(len(files.dirty_families.get(family, ())) for family in families(path))
        if not 0 < kin <= _MOST_READ:
            return False
        words = source.symbol.split(".") if source.symbol else None
        return bool(files.mentioning(words, path, head) if words else files.holding(source, head))

    @cached_property
    def _depth(self) -> str:
        try:
            return str(
                os.stat(f"{self._worktree.repository.location.common_dir}/shallow").st_mtime_ns
            )
        except OSError:
            return "whole"

    @cached_property
    def _committed(self) -> Files:
        return self._at(self._worktree.head)

    @cached_property
    def _table(self) -> Table[Kept]:
        return Table(self._checkpoint, "verdict", 64, Kept)

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        repository = self._worktree.repository
        name = crc32(repository.location.git_dir.encode(errors="replace"))
        path = repository.local_file("freshness", f"{name:08x}.jsonl")
        checkpoint = Checkpoint.open(path)
        if checkpoint.facts != {"rules": _RULES}:
            checkpoint = Checkpoint(path)
            checkpoint.facts["rules"] = _RULES
        return checkpoint


def _versions(files: Files, source: Source, verdict: Verdict) -> str | None:
    """None if the verdict needed a search of other files, or is as quickly found again."""
    assert source.path
    if not (source.lines and verdict.lines) or verdict.rests_on_a_move(source):
        return None

    def version(path: str) -> str:
        text = files.text(path) if path in files.worktree.dirty else None
        return (text.digest if text else files.clean_id(path) or "")[:16]

    return " ".join(map(version, (source.path, *_bearing_on(files, source, verdict))))


def _bearing_on(files: Files, source: Source, verdict: Verdict) -> list[str]:
    """The other files that a verdict rests on, with uncommitted ones that could overturn it."""
    kind, _ = families(source.path or "")
    edited = sorted(files.dirty_families.get(kind, ())) if _blames_a_constant(verdict) else []
    return [*verdict.reads, *edited[:_MOST_READ]]


def _blames_a_constant(verdict: Verdict) -> bool:
    """A lost constant may turn up in a file that the verdict knows nothing of."""
    return any(remark.kind == RemarkKind.CONSTANT for remark in verdict.remarks)


def _is_final(files: Files, source: Source, verdict: Verdict) -> bool:
    """A blob that a partial clone lacks, or a commit that shows a rename, may yet be fetched."""
    is_there = files.worktree.committed(source.path or "")
    return verdict != MISSING or (files.since(source.commit).known and not is_there)


def _has_blob(files: Files, source: Source) -> bool:
    return bool(source.blob and files.worktree.objects.has(source.blob))
