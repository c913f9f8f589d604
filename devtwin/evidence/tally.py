"""Which of all the records are stale, without checking them all for every brief.

The last answer is kept with what it rested on. A record is checked again only if it changed, or a
file that bears on it did.
"""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple
from zlib import crc32

from attrs import Factory

from devtwin.evidence.check import Checker
from devtwin.evidence.verdict import CHANGED
from devtwin.git.repository import Status
from devtwin.git.worktree import Worktree
from devtwin.model.project import Project, with_folders
from devtwin.model.record import Record
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, RecordStatus, Word
from devtwin.posix import file_stamp
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import Table

# These stand among the paths that bear on a record: any file at all, and what git does not see.
_ANY_CHANGE, _ALWAYS = "/any", "/always"


class Group(Word):
    """The labels in three groups. `unchecked` cites no code, or cannot be told in this checkout."""

    CURRENT = "current"
    STALE = "stale"
    UNCHECKED = "unchecked"


@frozen
class _Tally:
    head: str | None = None
    branch: str | None = None
    #: The size and time of each file with uncommitted changes.
    dirty: dict[str, str] = Factory(dict)
    #: The same for as long as the records are.
    checksum: int | None = None
    flagged: dict[str, Group] = Factory(dict)
    #: Paths that bear on a record, besides those that it cites.
    also: dict[str, Sequence[str]] = Factory(dict)


class _Checked(NamedTuple):
    """The records of a tally. It is read only when they, or some file, have changed."""

    checksum: int | None
    versions: dict[str, int]
    #: A path to the records that cite it.
    citing: dict[str, Sequence[str]]


def stale_ids(state: State, project: Project, checker: Checker, cache: Checkpoint) -> set[str]:
    found = flagged(state, project, checker, cache)
    return {each for each, group in found.items() if group == Group.STALE}


def group_of(checker: Checker, record: Record) -> Group:
    """Of a record that cites code."""
    if not record.pending and checker.is_stale(record):
        return Group.STALE
    return Group.CURRENT if checker.label(record) == Freshness.CURRENT else Group.UNCHECKED


def flagged(
    state: State, project: Project, checker: Checker, cache: Checkpoint
) -> dict[str, Group]:
    """Of the records in force that cite code, those that are not current."""
    if (worktree := checker.worktree) is None:
        return {}
    root, checksum = worktree.repository.root, state.live_checksum(sorted(project.ids))
    tallies = Table(cache, f"flagged {root}/{checker.folder}", 1, _Tally)
    records = Table(cache, f"citing {root}/{checker.folder}", 1, _Checked)
    kept = tallies.get("") or _Tally()
    dirty = {path: file_stamp(os.path.join(root, path)) for path in worktree.dirty}
    changed = _changed_paths(worktree, kept, dirty)
    due = {each for each, paths in kept.also.items() if not (changed or set()).isdisjoint(paths)}
    gone: set[str] = set()
    if checksum is None or checksum != kept.checksum or changed != {_ALWAYS}:
        now = before = records.get("")
        if not (now and checksum is not None and now.checksum == checksum):
            records.set("", now := _checked(state, project, checksum))
        if before is None or changed is None:
            due, gone = set(now.versions), {*kept.flagged, *kept.also}
        else:
            due.update(each for path in changed for each in now.citing.get(path, ()))
            if now is not before:
                due.update(each for each, _ in now.versions.items() - before.versions.items())
                gone = before.versions.keys() - now.versions.keys()
                due -= gone
    outdated = due | gone
    found = {each: group for each, group in kept.flagged.items() if each not in outdated}
    also = {each: paths for each, paths in kept.also.items() if each not in outdated}
    for record in checker.check_all(map(state.record, sorted(due))):
        if (group := group_of(checker, record)) != Group.CURRENT:
            found[record.id] = group
        if paths := _further_paths(state, checker, record, group):
            also[record.id] = paths
    tally = _Tally(worktree.head, worktree.branch, dirty, checksum, found, also)
    if tally != kept or checksum is None:
        tallies.set("", tally)
        cache.save()
        checker.remember()
    return found


def _checked(state: State, project: Project, checksum: int | None) -> _Checked:
    versions, citing = {}, dict[str, list[str]]()
    for card in state.live_records:
        if card.places and card.project in project.ids and card.status != RecordStatus.PROPOSED:
            versions[card.id] = card.version
            for path, _ in card.places:
                citing.setdefault(path, []).append(card.id)
    return _Checked(checksum, versions, dict(citing))


def worktree_checksum(root: str, status: Status | Worktree) -> str:
    """Changes with HEAD, with the branch, and with every save of a file that git sees."""
    stamps = [(path, file_stamp(os.path.join(root, path))) for path in sorted(status.dirty)]
    return f"{crc32(ascii([status.head, status.branch, stamps]).encode()):08x}"


def _changed_paths(worktree: Worktree, kept: _Tally, dirty: dict[str, str]) -> set[str] | None:
    """With the folders around them. None if git cannot tell."""
    files: Collection[str] = {path for path, _ in dirty.items() ^ kept.dirty.items()}
    if kept.head != worktree.head:
        if (committed := worktree.changed_since(kept.head)) is None:
            return None
        files = {*files, *committed}
    has_moved = files or (kept.head, kept.branch) != (worktree.head, worktree.branch)
    return with_folders(files) | ({_ALWAYS, _ANY_CHANGE} if has_moved else {_ALWAYS})


def _further_paths(state: State, checker: Checker, record: Record, group: Group) -> list[str]:
    paths: set[str | None] = set()
    for source, verdict in zip(record.sources, checker.verdicts(record), strict=True):
        paths.update(verdict.reads, [verdict.path or source.path])
        if source.path and not source.fingerprint:
            paths.add(_ALWAYS)
        # What is lost, be it a constant, may turn up anywhere. A file that was edited is not lost.
        elif source.path and not verdict.path and (verdict.remarks or not verdict.lines):
            paths.update(() if verdict == CHANGED and not source.lines else [_ANY_CHANGE])
        elif verdict.rests_on_a_move(source):
            paths.add(_ANY_CHANGE)
    # Another binding may come to fit, or to replace the one that does, with any change at all.
    bindings = variants.bindings if (variants := state.variants.get(record.id)) else ()
    may_switch = group != Group.CURRENT or any(binding.replaces for binding in bindings)
    if (bindings[1:] and may_switch) or record.applicability.level != "project":
        paths.add(_ANY_CHANGE)
    return sorted(filter(None, paths - {source.path for source in record.sources}))
