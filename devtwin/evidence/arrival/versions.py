"""The versions of the project's files, in the worktree and in any commit, each read once."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from zlib import crc32

from devtwin import posix
from devtwin.evidence.arrival.branches import Branches
from devtwin.evidence.arrival.seams import (
    Seams,
    edit_between,
    is_in,
    is_rewritten,
    is_untouched,
    lines_of,
)
from devtwin.evidence.files import Files
from devtwin.evidence.verdict import Verdict
from devtwin.git.worktree import Worktree
from devtwin.model.basis import MOST_EDITS, Edit
from devtwin.model.errors import DevtwinError
from devtwin.model.source import Source


class Versions:
    """Wherever a commit is asked for, None means the worktree as it stands."""

    def __init__(self, worktree: Worktree, branches: Branches) -> None:
        self.worktree, self.branches = worktree, branches
        self.files = cache(self._files)
        self.blob = cache(self._blob)

    def _files(self, commit: str | None) -> Files:
        return self.files(None).at(commit) if commit else Files(self.worktree)

    def _blob(self, blob_id: str | None) -> Seams | None:
        # What a partial clone lacks is no deleted file.
        return Seams(self.worktree.blob(blob_id) or blob_id.encode()) if blob_id else None

    def seams(self, commit: str | None, path: str) -> Seams | None:
        worktree = self.files(commit).worktree
        if path in worktree.dirty:
            data = worktree.read_disk(path)
            return None if data is None else Seams(data)
        entry = worktree.committed(path)
        return self.blob(entry.id if entry and not entry.is_tree else None)

    def has(self, commit: str | None, edits: Sequence[Edit]) -> bool:
        return bool(edits) and all(is_in(e, self.seams(commit, e.path)) for e in edits)

    def lacks(self, commit: str | None, edits: Sequence[Edit]) -> bool:
        """Whether all their places are as they were before them."""
        return bool(edits) and all(is_untouched(e, self.seams(commit, e.path)) for e in edits)

    def rewrites(self, commit: str | None, edits: Sequence[Edit]) -> bool:
        return any(is_rewritten(edit, self.seams(commit, edit.path)) for edit in edits)

    def locate(self, commit: str | None, source: Source) -> Verdict:
        # It brings the parser's modules, which a warm brief has no use for.
        from devtwin.evidence.locate import locate

        return locate(self.files(commit), source)

    def matches(self, commit: str | None, sources: Iterable[Source]) -> bool:
        return all(self.locate(commit, source).path for source in hashed(sources))

    def changed(self, base: str, commit: str | None) -> list[str]:
        worktree = self.files(commit).worktree
        paths = worktree.changed_since(base) if worktree.head != base else None
        return sorted({*(paths or ()), *worktree.dirty})

    def edits(self, base: str, commit: str | None, paths: Iterable[str]) -> tuple[Edit, ...]:
        found: list[Edit] = []
        # A name that is not UTF-8 cannot be stored.
        for path in filter(str.isprintable, paths):
            if edit := edit_between(path, self.seams(base, path), self.seams(commit, path)):
                found.append(edit)
            if len(found) == MOST_EDITS:
                break
        return tuple(found)

    def symbols_at(self, commit: str, sources: Iterable[Source]) -> list[Source]:
        """Cited symbols as a commit has them, less those that it lacks."""
        from devtwin.evidence.cite import Citer

        citer, found = Citer(self.files(commit), ""), []
        for path, symbol in {(each.path, each.symbol) for each in sources if each.symbol}:
            with suppress(DevtwinError):
                found.append(citer.cite(Source("file", path, symbol=symbol)))
        return found

    def edits_at(self, base: str, commit: str, sources: Iterable[Source]) -> list[Edit]:
        """What a later commit has made of cited places."""
        found = []
        for source in hashed(sources):
            path, lines = (there := self.locate(base, source)).path, there.lines
            if path:
                old, new = self.seams(base, path), self.seams(commit, path)
                found.append(edit_between(path, old, new, lines))
        return list(filter(None, found))

    def redone(self, base: str, commit: str, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        """What a later commit has made of the places of those edits."""
        found = []
        for edit in edits:
            old, new = self.seams(base, edit.path), self.seams(commit, edit.path)
            found.append(edit_between(edit.path, old, new, lines_of(edit, old)))
        return tuple(dict.fromkeys(filter(None, found)))

    @cached_property
    def worktree_id(self) -> str:
        """Checksums of the clone and of this worktree in it, which tell nothing of either."""
        repository = self.worktree.repository
        where = repository.location
        clone = repository.setting("devtwin.clone") or f"{posix.machine_name()} {where.common_dir}"
        names = (clone, os.path.relpath(where.git_dir, where.common_dir))
        return "/".join(f"{crc32(os.fsencode(name)):08x}" for name in names)


def hashed(sources: Iterable[Source]) -> list[Source]:
    """Those whose content can be recognised."""
    return [source for source in sources if source.fingerprint]
