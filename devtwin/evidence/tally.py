"""Which of all the records are stale, without checking them all for every brief.

The last answer is kept with what it rested on. A record is checked again only if it changed, or a
file that bears on it did.
"""

import os
from collections.abc import Collection, Sequence

from attrs import Factory

from devtwin.evidence.check import Checker
from devtwin.evidence.ledger import with_folders
from devtwin.git.worktree import Worktree
from devtwin.model.record import Record, RecordCard
from devtwin.model.values import frozen
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import Table

# These stand among the paths that bear on a record: any file at all, and what git does not see.
_ANY_CHANGE, _ALWAYS = "/any", "/always"


@frozen
class _Tally:
    head: str | None = None
    branch: str | None = None
    #: The size and time of each file with uncommitted changes.
    dirty: dict[str, str] = Factory(dict)
    #: The version of each record that was checked.
    versions: dict[str, int] = Factory(dict)
    stale: Sequence[str] = ()
    #: Paths that bear on a record, besides those that it cites.
    also: dict[str, Sequence[str]] = Factory(dict)


def stale_ids(
    state: State, checker: Checker, cards: Sequence[RecordCard], cache: Checkpoint
) -> set[str]:
    """The cards are a project's live ones."""
    if (worktree := checker.worktree) is None:
        return set()
    table, key = Table(cache, f"{worktree.repository.root}/{checker.folder}", 1, _Tally), ""
    kept = table.get(key) or _Tally()
    dirty = {
        path: file_stamp(os.path.join(worktree.repository.root, path)) for path in worktree.dirty
    }
    versions = {card.id: card.version for card in cards if card.places}
    changed = _changed_paths(worktree, kept, dirty)
    due = {each for each, _ in versions.items() - kept.versions.items()}
    if changed is None:
        due = set(versions)
    else:
        due.update(each for each, paths in kept.also.items() if not changed.isdisjoint(paths))
        if _ANY_CHANGE in changed:
            due.update(c.id for c in cards if any(path in changed for path, _ in c.places))
    stale = {each for each in kept.stale if each in versions and each not in due}
    also = {
        each: paths for each, paths in kept.also.items() if each in versions and each not in due
    }
    for record in filter(None, map(state.record, sorted(due & versions.keys()))):
        stale.update([record.id] if checker.is_stale(record) else ())
        if paths := _further_paths(state, checker, record):
            also[record.id] = paths
    tally = _Tally(worktree.head, worktree.branch, dirty, versions, sorted(stale), also)
    if tally != kept:
        table.set(key, tally)
        cache.save()
        checker.remember()
    return stale


def file_stamp(path: str) -> str:
    """Another after every save of the file; empty if there is none."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_ctime_ns}"


def _changed_paths(worktree: Worktree, kept: _Tally, dirty: dict[str, str]) -> set[str] | None:
    """With the folders around them. None if git cannot tell."""
    files: Collection[str] = {path for path, _ in dirty.items() ^ kept.dirty.items()}
    if kept.head != worktree.head:
        options = ("-r", "-z", "--name-only", "--no-renames")
        if not (kept.head and worktree.head):
            return None
        outcome = worktree.repository.run(
            "-C", worktree.repository.root, "diff-tree", *options, kept.head, worktree.head
        )
        if outcome.status:
            return None
        files = {*files, *outcome.out.split("\0")[:-1]}
    has_moved = files or (kept.head, kept.branch) != (worktree.head, worktree.branch)
    return with_folders(files) | ({_ALWAYS, _ANY_CHANGE} if has_moved else {_ALWAYS})


def _further_paths(state: State, checker: Checker, record: Record) -> list[str]:
    paths: set[str | None] = set()
    for source, verdict in zip(record.sources, checker.verdicts(record), strict=True):
        paths.update(verdict.reads, [verdict.path or source.path])
        if source.path and not source.fingerprint:
            paths.add(_ALWAYS)
        # What is lost, be it a constant, may turn up anywhere.
        elif source.path and not verdict.path and (verdict.remarks or not verdict.lines):
            paths.add(_ANY_CHANGE)
    # Which of several bindings fits, and whether a limit holds, depends on the whole checkout.
    variants = state.variants.get(record.id)
    if (variants and variants.bindings[1:]) or record.applicability.level != "project":
        paths.add(_ANY_CHANGE)
    return sorted(filter(None, paths - {source.path for source in record.sources}))
