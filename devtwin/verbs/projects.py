"""Binds folders to projects, and records what their own files say about them."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from attrs import evolve

from devtwin.evidence.check import Checker
from devtwin.evidence.cite import Citer
from devtwin.git.worktree import Worktree
from devtwin.model.checks import check_name
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import ProjectBind, RecordContent, RecordRetire, RecordSetStatus
from devtwin.model.events.erase import purged_fields
from devtwin.model.project import Project, is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness
from devtwin.verbs import binding
from devtwin.verbs.page import Page
from devtwin.verbs.records import following, origins
from devtwin.verbs.records.guards import leave_to_a_person, needs_a_person
from devtwin.verbs.session import Session

_WITHDRAWN = "The project's files no longer say this."
_UNCOMMITTED = "its uncommitted text is not read; commit it and run this again"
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


def list_projects(session: Session) -> Page[dict[str, Any]]:
    rows = [
        {"id": each.id, "scope": each.scope, "path": each.path or ".", "docs": each.docs}
        for each in session.state.projects
        if session.scope in (None, each.scope)
    ]
    return Page(rows, len(rows))


def onboard(
    session: Session,
    *,
    scope: str | None = None,
    folder: str | None = None,
    project: str | None = None,
    docs: Sequence[str] = (),
    dry_run: bool = False,
) -> Onboarded:
    """Bind a folder, by default the current one. Run again, it supersedes only what changed."""
    path = session.git.folder if folder is None else folder
    with session.write(via="onboard", dry_run=dry_run, in_a_project=False):
        named = [_doc(session, path, doc) for doc in docs]
        bound = _bind(session, scope or session.scope, path, project, named)
        if not dry_run:
            binding.remember_scope(session.git, bound.scope)
        return _record_observations(session, bound, named, dry_run)


def _doc(session: Session, folder: str, typed: str) -> str:
    assert session.worktree
    path = session.git.relative(typed)
    if not path or not is_within(path, folder) or session.worktree.read(path) is None:
        raise DevtwinError(
            Code.SOURCE_NOT_FOUND, f"--doc {typed} is not a file of this project that git can see"
        )
    return path


def _bind(
    session: Session, scope: str | None, path: str, name: str | None, docs: list[str]
) -> Project:
    known = session.state.projects
    is_named = name is not None
    here = [each for each in known if each.path == path]
    scope = scope or binding.usual_scope(session.git, known)
    check_name(scope, "scope")
    bound = next((each for each in here if each.scope == scope), None)
    if bound and name and name not in bound.ids:
        raise invalid(f"this folder is already the project {bound.id}; leave --project out")
    name = bound.id if bound else name or binding.default_id(session.git, scope, path)
    other = None if bound else next((each for each in known if name in each.ids), None)
    # A project whose folder was renamed follows it, when it is named.
    has_left = other and not os.path.exists(os.path.join(session.git.root, other.path))
    if other and not (is_named and has_left and other.scope == scope):
        raise invalid(
            f"{name} is already {other.path or '.'} in {other.scope}; pick another --project"
        )
    if not bound or not set(docs) <= set(bound.docs):
        session.draft.add(ProjectBind(id=name, scope=scope, path=path, docs=tuple(docs)))
    return next(each for each in session.state.projects if (each.scope, each.path) == (scope, path))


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


def _record_observations(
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

    def reader(name: str) -> Checker:
        return checker if target(name) in named else head

    present = _file_names(worktree, folder, FOLDERS)
    names = [name for name in present if target(name) and head.files.worktree.sees(target(name))]
    read = (
        (name, reader(name).files.worktree.read(target(name))) for name in [*wanted(names), *docs]
    )
    files = {name: data for name, data in read if data is not None}
    title = project.id.removeprefix(project.scope + ".")
    names += _names_above(worktree, folder)
    found, skipped = observe(files, names, [doc for doc in docs if doc in files], title)

    unreadable = set(map(target, skipped))
    for name in [*wanted(present), *docs]:
        if target(name) in worktree.dirty and target(name) not in named:
            skipped.setdefault(name, _UNCOMMITTED)

    prefix = f"onboard:{project.scope}/{folder}:"
    citers = {each: Citer(each.files, folder) for each in (checker, head)}
    made: dict[str, tuple[str, ...]] = {}
    for each in found:
        try:
            cited = tuple(citers[reader(n)].cite(Source("file", target(n))) for n in each.sources)
            content = RecordContent(kind=each.kind, title=each.title, body=each.body, sources=cited)
            origin, read_by = prefix + each.slot, reader(each.sources[0])
            made |= _add_version(session, project, origin, content, read_by)
        except DevtwinError as error:
            skipped[", ".join(each.sources)] = error.message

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
    changes = tuple(made), sum(made.values(), ()), tuple(gone)
    return Onboarded(project.id, project.scope, folder or ".", records, *changes, skipped, dry_run)


def _add_version(
    session: Session, project: Project, origin: str, content: RecordContent, read_by: Checker
) -> dict[str, tuple[str, ...]]:
    """If there is anything to write, the new record's id and what it replaces."""
    previous = origins.latest(session.state, origin)
    if previous and _stands(previous, content, read_by):
        return {}
    if previous:
        if purged_fields(session.state.history(previous.id)):
            raise invalid("its record was purged, so it is not quoted again")
        leave_to_a_person(session, previous, "supersede")
    ends = [previous] if previous and previous.live else []
    content = evolve(content, supersedes=tuple(each.id for each in ends))
    add = origins.next_version(origin, content, previous, project=project.id)
    is_of_head = read_by is not session.checker(project)
    basis = following.basis(session, content, ends=ends, committed=is_of_head)
    verdicts = []
    # A confirmation or a dispute is of the text, and stays while the text does.
    if previous and previous.status != add.status and origins.says_the_same(previous, content):
        verdicts.append(RecordSetStatus(id=add.id, status=previous.status, note=previous.note))
    session.draft.add(evolve(add, basis=basis), *verdicts, contents=(content,))
    return {add.id: content.supersedes}


def _stands(previous: Record, content: RecordContent, checker: Checker) -> bool:
    """Whether there is nothing to write. What a person retired or replaced stays so."""
    if not origins.says_the_same(previous, content):
        return False
    if previous.live:
        return checker.label(previous) in (Freshness.CURRENT, Freshness.UNBOUND_SOURCE)
    return previous.note != _WITHDRAWN
