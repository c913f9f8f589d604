"""Binds folders to projects, and records what their own files say about them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from devtwin.briefing.freshness.check import Checker
from devtwin.briefing.freshness.cite import Citer
from devtwin.git.worktree import Worktree
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import ProjectBind, RecordContent, RecordRetire, RecordStatus, check_name
from devtwin.model.project import DEFAULT_SCOPE, Project, is_within
from devtwin.model.record import Record, Source
from devtwin.verbs import binding
from devtwin.verbs.page import Page
from devtwin.verbs.records import origins
from devtwin.verbs.session import Session

_WITHDRAWN = "The project's files no longer say this."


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
        bound = _bind(
            session,
            scope or session.scope,
            path,
            project,
            [_doc(session, path, doc) for doc in docs],
        )
        if not dry_run:
            binding.remember_scope(session.git, bound.scope)
        return _observe(session, bound, dry_run)


def _doc(session: Session, folder: str, typed: str) -> str:
    assert session.worktree
    path = session.git.relative(typed)
    if not path or not is_within(path, folder) or session.worktree.read(path) is None:
        raise DevtwinError(
            "SOURCE_NOT_FOUND", f"--doc {typed} is not a file of this project that git can see"
        )
    return path


def _bind(
    session: Session, scope: str | None, path: str, name: str | None, docs: list[str]
) -> Project:
    known = session.state.projects
    here = [each for each in known if each.path == path]
    scope = scope or (here[0].scope if len(here) == 1 else DEFAULT_SCOPE)
    check_name(scope, "scope")
    bound = next((each for each in here if each.scope == scope), None)
    if bound and name and name not in bound.ids:
        raise invalid(f"this folder is already the project {bound.id}; leave --project out")
    name = bound.id if bound else name or binding.default_id(session.git, scope, path)
    other = None if bound else next((each for each in known if name in each.ids), None)
    # A project whose folder was renamed follows it, when it is named.
    if other and (
        other.scope != scope or os.path.exists(os.path.join(session.git.root, other.path))
    ):
        raise invalid(
            f"{name} is already {other.path or '.'} in {other.scope}; pick another --project"
        )
    if not bound or not set(docs) <= set(bound.docs):
        session.draft.add(ProjectBind(id=name, scope=scope, path=path, docs=tuple(docs)))
    return next(each for each in session.state.projects if (each.scope, each.path) == (scope, path))


def _file_names(worktree: Worktree, folder: str) -> list[str]:
    """What the project's folder holds, on disk or at HEAD."""
    names = set()
    for below in ("", ".github", "docs"):
        entry = worktree.committed(os.path.join(folder, below))
        listed = list(worktree.objects.tree(entry.id)) if entry and entry.is_tree else []
        with suppress(OSError):
            listed += os.listdir(os.path.join(worktree.repository.root, folder, below))
        names |= {os.path.join(below, name) for name in listed}
    return sorted(names)


def _observe(session: Session, project: Project, dry_run: bool) -> Onboarded:
    """The board is shared, so only committed text is quoted, or a document that was named."""
    from devtwin.importers.onboarding.observe import observe, wanted

    worktree, folder = session.worktree, project.path
    assert worktree
    checker, head = session.checker(project), Checker(worktree.at(worktree.head), folder)
    docs = [os.path.relpath(doc, folder or ".") for doc in project.docs]

    def target(name: str) -> str:
        """A README is often a link to another file of the repository."""
        return session.git.relative(os.path.join(session.git.root, folder, name)) or ""

    def look(name: str) -> Checker:
        return checker if name in docs else head

    present = _file_names(worktree, folder)
    names = [name for name in present if head.files.worktree.sees(os.path.join(folder, name))]
    read = (
        (name, look(name).files.worktree.read(target(name))) for name in [*wanted(names), *docs]
    )
    files = {name: data for name, data in read if data is not None}
    title = project.id.removeprefix(project.scope + ".")
    found, skipped = observe(files, names, [doc for doc in docs if doc in files], title)

    unreadable = bool(skipped)
    for name in wanted(present):
        if target(name) in worktree.dirty and name not in docs:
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
            replaced = (previous.id,) if previous and previous.live else ()
            content = evolve(content, supersedes=replaced)
            add = origins.next_version(origin, content, previous, project=project.id)
            session.draft.add(add, *_verdict_on(previous, content, add.id), contents=(content,))
        except DevtwinError as error:
            skipped[", ".join(each.sources)] = error.message
        else:
            created.append(add.id)
            superseded += replaced

    state, slots = session.state, {prefix + each.slot for each in found}
    mine = (
        origins.latest(state, key) for key in sorted(state.origins.all()) if key.startswith(prefix)
    )
    live = [record for record in mine if record and record.live]
    # What a file no longer says is withdrawn, unless that file could not be read this time.
    gone = [record.id for record in live if record.origin not in slots and not unreadable]
    session.draft.add(*(RecordRetire(id=each, note=_WITHDRAWN) for each in gone))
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


def _verdict_on(previous: Record | None, content: RecordContent, new_id: str) -> list[RecordStatus]:
    """A confirmation or a dispute is of the text, and stays while the text does."""
    if previous and previous.status != "observed" and origins.says_the_same(previous, content):
        return [RecordStatus(id=new_id, status=previous.status, note=previous.note)]
    return []


def _stands(previous: Record, content: RecordContent, checker: Checker) -> bool:
    """Whether there is nothing to write. What a person retired or replaced stays so."""
    if not origins.says_the_same(previous, content):
        return False
    if previous.live:
        return checker.label(previous) in ("current", "unbound-source")
    return previous.note != _WITHDRAWN
