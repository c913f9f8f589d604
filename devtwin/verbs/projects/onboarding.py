"""Records what a project's own files say about it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePath

from attrs import evolve

from devtwin.evidence.check import Checker
from devtwin.evidence.cite import Citer
from devtwin.git.worktree import Worktree
from devtwin.model.errors import DevtwinError
from devtwin.model.events import RecordContent, RecordRetire, RecordSetStatus
from devtwin.model.project import Project
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, RecordStatus
from devtwin.verbs.records import following, origins
from devtwin.verbs.records.guards import leave_to_a_person, needs_a_person
from devtwin.verbs.session import Session

_WITHDRAWN = "The project's files no longer say this."
_NOT_QUOTED = "Agents read the guide itself, so onboarding no longer quotes it."


@frozen
class Onboarded:
    project: str
    scope: str
    path: str
    #: The live onboarding records, and the ids of those that this run made, replaced or retired.
    records: tuple[Record, ...]
    created: tuple[str, ...]
    superseded: tuple[str, ...]
    retired: tuple[str, ...]
    #: What could not be used, with the reason.
    skipped: dict[str, str]
    dry_run: bool


def _file_names(worktree: Worktree, folder: str, subfolders: Collection[str]) -> list[str]:
    """What the project's folder holds, on disk or at HEAD."""
    names = set()
    for below in subfolders:
        entry = worktree.committed(os.path.join(folder, below))
        listed = list(worktree.objects.tree(entry.id)) if entry and entry.is_tree else []
        with suppress(OSError):
            listed += os.listdir(os.path.join(worktree.repository.root, folder, below))
        names |= {os.path.join(below, name) for name in listed}
    return sorted(names)


def _names_above(worktree: Worktree, folder: str) -> list[str]:
    """What is committed in the folders around it, where a workspace keeps its lock file."""
    entries = (worktree.committed("/".join(parent.parts)) for parent in PurePath(folder).parents)
    trees = (worktree.objects.tree(entry.id) for entry in entries if entry and entry.is_tree)
    return [f"../{name}" for tree in trees for name in tree]


def record_observations(
    session: Session, project: Project, named: Collection[str], dry_run: bool
) -> Onboarded:
    """The board is shared, so only committed text is quoted, or a document just named."""
    from devtwin.onboarding.observe import FOLDERS, observe, wanted

    worktree, folder = session.worktree, project.path
    assert worktree
    checker, head = session.checker(project), Checker(worktree.at(worktree.head), folder)
    docs = [os.path.relpath(doc, folder or ".") for doc in project.docs]

    def target(name: str) -> str:
        """A README is often a link to another file of the repository."""
        return session.git.relative(os.path.join(session.git.root, folder, name)) or ""

    def look(name: str) -> Checker:
        return checker if target(name) in named else head

    present = _file_names(worktree, folder, FOLDERS)
    names = [name for name in present if target(name) and head.files.worktree.sees(target(name))]
    read = (
        (name, look(name).files.worktree.read(target(name))) for name in [*wanted(names), *docs]
    )
    files = {name: data for name, data in read if data is not None}
    title = project.id.removeprefix(project.scope + ".")
    names += _names_above(worktree, folder)
    found, skipped = observe(files, names, [doc for doc in docs if doc in files], title)

    unreadable = set(map(target, skipped))
    for name in [*wanted(present), *docs]:
        if target(name) in worktree.dirty and target(name) not in named:
            skipped.setdefault(
                name, "its uncommitted text is not read; commit it and run this again"
            )

    prefix = f"onboard:{project.scope}/{folder}:"
    citers = {each: Citer(each.files, folder) for each in (checker, head)}
    created = []
    superseded: list[str] = []
    for each in found:
        origin = prefix + each.slot
        previous = origins.latest(session.state, origin)
        try:
            sources = tuple(citers[look(n)].cite(Source("file", target(n))) for n in each.sources)
            content = RecordContent(
                kind=each.kind, title=each.title, body=each.body, sources=sources
            )
            if previous and _stands(previous, content, look(each.sources[0])):
                continue
            if previous:
                leave_to_a_person(session, previous, "supersede")
            replaced = (previous.id,) if previous and previous.live else ()
            content = evolve(content, supersedes=replaced)
            add = origins.next_version(origin, content, previous, project=project.id)
            ends = [previous] if previous and previous.live else []
            is_of_head = look(each.sources[0]) is head
            basis = following.basis(session, content, ends=ends, committed=is_of_head)
            add = evolve(add, basis=basis)
            session.draft.add(add, *_verdict_on(previous, content, add.id), contents=(content,))
        except DevtwinError as error:
            skipped[", ".join(each.sources)] = error.message
        else:
            created.append(add.id)
            superseded += replaced

    state, slots = session.state, {prefix + each.slot for each in found}
    # By project and not by folder, which may have been renamed since.
    mine = (
        origins.latest(state, key) for key in sorted(state.origins) if key.startswith("onboard:")
    )
    live = [record for record in mine if record and record.live and record.project in project.ids]
    # What a file no longer says is withdrawn, unless that file could not be read this time.
    gone = {
        record.id: _NOT_QUOTED if ":guide:" in (record.origin or "") else _WITHDRAWN
        for record in live
        if record.origin not in slots
        and worktree.head
        and unreadable.isdisjoint(map(str, record.sources))
        and not needs_a_person(session, record)
    }
    for record in (each for each in live if each.id in gone):
        basis = following.basis(session, ends=[record], committed=True)
        session.draft.add(RecordRetire(id=record.id, note=gone[record.id], basis=basis))
    records = tuple(checker.labelled(record) for record in live if record.id not in gone)
    return Onboarded(
        project.id,
        project.scope,
        folder or ".",
        records,
        tuple(created),
        tuple(superseded),
        tuple(gone),
        skipped,
        dry_run,
    )


def _verdict_on(
    previous: Record | None, content: RecordContent, new_id: str
) -> list[RecordSetStatus]:
    """A confirmation or a dispute is of the text, and stays while the text does."""
    if (
        previous
        and previous.status != RecordStatus.OBSERVED
        and origins.says_the_same(previous, content)
    ):
        return [RecordSetStatus(id=new_id, status=previous.status, note=previous.note)]
    return []


def _stands(previous: Record, content: RecordContent, checker: Checker) -> bool:
    """Whether there is nothing to write. What a person retired or replaced stays so."""
    if not origins.says_the_same(previous, content):
        return False
    if previous.live:
        return checker.label(previous) in (Freshness.CURRENT, Freshness.UNBOUND_SOURCE)
    return previous.note != _WITHDRAWN
