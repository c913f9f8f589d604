"""`check`: which records went stale; against a base, what this branch made stale and wrote."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from attrs import Factory, evolve, field

from devtwin.briefing.selection import current_cards
from devtwin.briefing.suggestions import Suggestion, reverted
from devtwin.evidence.arrival.history import History
from devtwin.evidence.arrival.versions import hashed
from devtwin.evidence.files import Files
from devtwin.model.basis import Action, Work
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.plain import INTERNAL
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import STALE, RecordStatus
from devtwin.verbs.records.sources import commit_of
from devtwin.verbs.records.viewing import labelled
from devtwin.verbs.session import Session

# A write this long before a branch's first commit was made on an earlier branch of that name.
_HEAD_START_SECONDS = 30 * 24 * 3600


@frozen
class BranchWrite:
    record: Record
    action: Action
    author: str
    successor: str | None = None


@frozen
class Checked:
    #: The stale records.
    items: list[Record]
    total: int
    checked: int
    #: The commit where this branch left the base.
    base: str | None
    #: Each stale source that counts, by record id, with the lines where it seems to be now.
    places: dict[str, list[tuple[Source, tuple[int, int] | None]]] = field(metadata=INTERNAL)
    #: With a base: what the branch did to records. None of it fails the check.
    writes: list[BranchWrite] = Factory(list)
    #: Predecessors of stale records whose own code is back.
    suggestions: list[Suggestion] = Factory(list)


class Comparison:
    def __init__(self, session: Session, base: str) -> None:
        self._session, self._versions, self._branches = session, session.versions, session.branches
        tips = (commit_of(session, base), "HEAD", *self._being_merged)
        #: The commit where the branch left the base, or last took it in.
        self.fork = session.git.run("merge-base", *tips).out.strip()
        if not self.fork:
            raise DevtwinError(
                Code.NOT_FOUND,
                f"this clone has no commit that {base} and HEAD share; in CI, fetch the whole "
                "history",
                remedy="git fetch --unshallow",
            )

    @cached_property
    def _being_merged(self) -> list[str]:
        path = os.path.join(self._session.git.location.git_dir, "MERGE_HEAD")
        with suppress(OSError), open(path) as file:
            return file.read().split()
        return []

    @cached_property
    def _commits(self) -> set[str]:
        return set(self._branches.commits(f"{self.fork}..HEAD"))

    @cached_property
    def changed_paths(self) -> list[str]:
        return self._versions.changed(self.fork, None)

    def broke(self, record: Record, source: Source) -> bool:
        """Whether a stale source is this branch's doing."""
        if not hashed([source]) or any(self._changed_by(c, source) for c in self._being_merged):
            return False
        versions, state = self._versions, self._session.state
        variants = state.variants.get(record.id)
        return (
            source.commit in self._commits
            or versions.matches(self.fork, [source])
            or any(
                hashed(each.sources) and versions.matches(self.fork, each.sources)
                for each in (variants.bindings if variants else ())
            )
            or any(self._own([work for work in state.works(record.id) if work.basis.edits]))
            or self._brought(source)
        )

    def _changed_by(self, other_side: str, source: Source) -> bool:
        versions, path = self._versions, source.path or ""
        start = self._branches.merge_base(other_side, "HEAD")
        if start is None or versions.matches(other_side, [source]):
            return False
        before, after = (versions.files(c).worktree.committed(path) for c in (start, other_side))
        return before != after or versions.matches(start, [source])

    def _brought(self, source: Source) -> bool:
        """Whether one of the branch's own commits brought what was cited."""
        for commit, parent, paths in self._own_commits:
            if any(is_within(path, source.path or "") for path in paths):
                if self._versions.matches(commit, [source]):
                    return not self._versions.matches(self._session.git.commit_of(parent), [source])
        return False

    @cached_property
    def _own_commits(self) -> list[tuple[str, str, list[str]]]:
        log = self._branches.log("--no-merges", "--reverse", f"{self.fork}..HEAD")
        return [(commit.id, f"{commit.id}^", list(commit.changes)) for commit in log]

    def writes(self) -> list[BranchWrite]:
        """Oldest first."""
        session, state = self._session, self._session.state
        recent = (each for each, made in state.written_off_main.items() if made >= self._earliest)
        works = [work for each in recent for work in state.works(each) if work.began_off_main]
        found: list[BranchWrite] = []
        for work in sorted(self._own(works), key=lambda work: (work.made, work.record)):
            if (record := state.record(work.record)) and session.sees(record.project):
                found += self._told(labelled(session, record), work)
        return found

    def _told(self, record: Record, work: Work) -> Iterator[BranchWrite]:
        session, state = self._session, self._session.state
        is_proposal = work.action == Action.ADDED and record.status == RecordStatus.PROPOSED
        heirs = (f.successor for f in state.fates(record.id) if f.work == work.basis.id)
        action = Action.PROPOSED if is_proposal else work.action
        yield BranchWrite(record, action, work.author, next(heirs, None))
        for old in filter(None, map(state.record, state.predecessors[record.id])):
            is_version = old.origin is not None and old.origin == record.origin
            if work.action == Action.ADDED and (old.id in record.supersedes or is_version):
                yield BranchWrite(labelled(session, old), Action.SUPERSEDED, work.author, record.id)

    def _own(self, works: list[Work]) -> Iterator[Work]:
        """Those that rest on code which only this side has, or that were made on it."""
        state = self._session.state
        with_code = [work for work in works if work.basis.edits]
        at_fork = History(self._versions, self.fork, state.stored).find(with_code)
        for work, there in zip(with_code, at_fork, strict=True):
            if not there.arrived:
                if all(each.work != work.basis.id for each in state.absent(work.record)):
                    yield work
        yield from (work for work in works if not work.basis.edits and self._was_made_here(work))

    def _was_made_here(self, work: Work) -> bool:
        basis = work.basis
        if basis.head in self._commits:
            return True
        if basis.branch not in self._names or work.made < self._earliest:
            return False
        # Its commit has been rewritten since, or the branch had none yet.
        if basis.head and basis.head != basis.base:
            return not self._branches.ancestors([basis.head], self.fork)
        return self._branches.fork(self.fork) in (self.fork, None) or bool(self._commits)

    @cached_property
    def _names(self) -> set[str]:
        """CI checks out a pull request detached, and often merged into its base."""
        worktree, branches = self._versions.worktree, self._branches
        if worktree.branch:
            return {worktree.branch} - {branches.main}
        tips = (worktree.head, self._session.git.commit_of("HEAD^2"))
        return {name for tip in tips for name in branches.names_at(tip)} - {branches.main}

    @cached_property
    def _earliest(self) -> int:
        """Writes before this time are not the branch's."""
        dates = ("log", "--no-show-signature", "--format=%at", f"{self.fork}..HEAD", "--")
        written = map(int, self._session.git.run(*dates).out.split())
        return (min(written, default=0) or self._branches.time_of(self.fork)) - _HEAD_START_SECONDS


def check(session: Session, *, base: str | None = None) -> Checked:
    """Covers the current project and those in folders below the current one."""
    branch = Comparison(session, base) if base else None
    checked = went_stale(session, branch)
    return evolve(checked, writes=branch.writes()) if branch else checked


def went_stale(session: Session, branch: Comparison | None) -> Checked:
    state, here = session.state, session.repository.folder if session.repository else ""
    stale, places, checked = [], {}, 0
    suggestions: list[Suggestion] = []
    for project in session.projects_at(here):
        if project != session.project and not is_within(project.path, here):
            continue
        checker, cards = session.checker(project), current_cards(state, project)
        checked += len(cards)
        records = checker.check_all(state.record(card.id) for card in cards if card.places)
        for record in map(checker.labelled, filter(checker.is_stale, records)):
            places[record.id] = [
                (source, verdict.lines or source.lines)
                for source, verdict in zip(record.sources, checker.verdicts(record), strict=True)
                if source.freshness in STALE
                and (
                    branch.broke(record, source) if branch else not _is_local(checker.files, source)
                )
            ]
            if places[record.id]:
                stale.append(record)
                suggestions += reverted(state, checker, [record])
        checker.remember()
    return Checked(
        stale, len(stale), checked, branch.fork if branch else None, places, suggestions=suggestions
    )


def _is_local(files: Files, source: Source) -> bool:
    """An ignored file is missing from every fresh clone, which must not fail CI for good."""
    return source.fingerprint is None and files.worktree.is_ignored(source.path or "")
