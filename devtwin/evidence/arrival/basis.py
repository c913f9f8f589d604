"""Finds the work that a write to a record rests on, by comparing the worktree to the main line."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from attrs import evolve

from devtwin.evidence.arrival.seams import edit_between
from devtwin.evidence.arrival.versions import Versions, hashed
from devtwin.evidence.files import Files
from devtwin.evidence.locate import locate
from devtwin.evidence.verdict import Verdict
from devtwin.git.repository import Status
from devtwin.git.worktree import Worktree
from devtwin.model.basis import MOST_EDITS, Basis, Edit
from devtwin.model.project import is_within
from devtwin.model.source import Source
from devtwin.model.variants import Binding

_MOST_FILES_TRIED = 200


def basis_of(
    versions: Versions,
    binding: Binding | None = None,
    ended: Iterable[Sequence[Binding]] = (),
    inherited: Basis | None = None,
) -> Basis | None:
    """Of a write that brings a binding, takes out records with those bindings, or does both.

    `inherited` is the unmerged work that those records themselves wait for elsewhere.
    """
    worktree, branches = versions.worktree, versions.branches
    if (head := worktree.head) is None:
        return None
    fork = branches.fork(head)
    comparison = _Comparison(versions, fork or head)
    sources = hashed(binding.sources) if binding else []
    edits = comparison.edits(s for s in sources if not versions.matches(fork or head, [s]))
    is_telling = bool(edits)
    outdates = []
    for bindings in ended:
        outdates += comparison.outdated(bindings)
        edits += comparison.edits_to(bindings, has_fork=fork is not None)
    edits = list(dict.fromkeys(edits))[:MOST_EDITS]
    name = os.urandom(6).hex()
    if inherited and not edits:
        return evolve(inherited, id=name, fits=None, outdates=())
    fits = binding.hash if binding and sources and (is_telling or not edits) else None
    is_on_main = (fork, worktree.branch) == (head, branches.main)
    if is_on_main and not (edits or fits or outdates):
        return None
    commit = head if edits else fork or head
    is_uncommitted = bool(edits) and not versions.has(head, edits)
    moves = branches.moves(None) if is_uncommitted else []
    return Basis(
        id=name,
        branch=worktree.branch,
        commit=commit,
        base=fork,
        time=branches.time_of(fork or head),
        head=None if edits or is_on_main else head,
        worktree=versions.worktree_id if is_uncommitted else None,
        after=moves[0].checksum if moves else None,
        edits=tuple(edits),
        fits=fits,
        outdates=tuple(outdates),
    )


class _Comparison:
    def __init__(self, versions: Versions, base: str) -> None:
        self._versions, self._base = versions, base

    def _fitting(self, commit: str | None, bindings: Sequence[Binding]) -> list[Binding]:
        return [each for each in bindings if self._versions.matches(commit, each.sources)]

    def outdated(self, bindings: Sequence[Binding]) -> list[str]:
        """Those that must not match where the write is to hold by its evidence alone."""
        here = self._fitting(None, bindings)
        lost = self._fitting(self._base, bindings) if here else bindings
        return [each.hash for each in lost if each not in here]

    def edits_to(self, bindings: Sequence[Binding], *, has_fork: bool) -> list[Edit]:
        """What has changed in the code that a record cites."""
        there, here = self._fitting(self._base, bindings), self._fitting(None, bindings)
        if set(there) & set(here):
            return []
        sources = hashed((here or there or bindings)[0].sources)
        if (edits := self.edits(sources)) or has_fork or here:
            return edits
        # With no main line to compare to, the place as it stands now tells this work from others.
        found = ((s.path or "", locate(self._versions.files(None), s)) for s in sources)
        stale = ((path, verdict.lines) for path, verdict in found if not verdict.path)
        whole = (edit_between(p, None, self._versions.seams(None, p), None, at) for p, at in stale)
        return list(filter(None, whole))

    def edits(self, sources: Iterable[Source]) -> list[Edit]:
        return [edit for source in sources for edit in self._edits_at(source)]

    def _edits_at(self, source: Source) -> Sequence[Edit]:
        versions, base = self._versions, self._base
        there, here = locate(versions.files(base), source), locate(versions.files(None), source)
        if there.path and here.path:
            return ()
        path = here.path or there.path or source.path or ""
        if source.type == "folder":
            changed = versions.changed(base, None)
            return versions.edits(base, None, (p for p in changed if is_within(p, path)))
        old, new = versions.seams(base, path), versions.seams(None, path)
        old_lines, new_lines = (there.lines, None) if there.path else (None, here.lines)
        if edit := edit_between(path, old, new, old_lines, new_lines):
            return [edit]
        if not (there.path or here.path):
            return ()
        return versions.edits(base, None, islice(self._causes(source, there), 1))

    def _causes(self, source: Source, there: Verdict) -> Iterator[str]:
        """The cited lines are the same, so something that they use changed, as a constant may."""
        worktree = self._versions.worktree
        ending = os.path.splitext(source.path or "")[1]
        changed = self._versions.changed(self._base, None)
        suspects = sorted(changed, key=lambda p: (p != source.path, not p.endswith(ending)))
        for count in range(1, min(len(suspects), _MOST_FILES_TRIED) + 1):
            status = Status(self._base, None, frozenset(suspects[:count]))
            mixed = Files(Worktree(worktree.repository, lambda: worktree.objects, status))
            if bool(locate(mixed, source).path) != bool(there.path):
                yield suspects[count - 1]
