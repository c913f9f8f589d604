"""Binds folders to projects, and records what their own files say about them."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from devtwin.briefing.freshness.check import Checker
from devtwin.briefing.freshness.cite import Citer
from devtwin.git.repository import Repository
from devtwin.git.worktree import Worktree
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import ProjectBind, RecordContent, RecordRetire, check_name
from devtwin.model.project import DEFAULT_SCOPE, Project, is_within
from devtwin.model.record import Record, Source
from devtwin.store.remote import sync_remote
from devtwin.verbs import origins
from devtwin.verbs.page import Page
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
    folder: str | None = None,
    project: str | None = None,
    docs: Sequence[str] = (),
    dry_run: bool = False,
) -> Onboarded:
    """Bind a folder, by default the current one. Run again, it supersedes only what changed."""
    path = session.git.folder if folder is None else folder
    with session.write(via="onboard", dry_run=dry_run):
        bound = _bind(session, path, project, [_doc(session, path, doc) for doc in docs])
        return _observe(session, bound, dry_run)


def _doc(session: Session, folder: str, typed: str) -> str:
    assert session.worktree
    path = session.git.relative(typed)
    if not path or not is_within(path, folder) or session.worktree.read(path) is None:
        raise DevtwinError(
            "SOURCE_NOT_FOUND", f"--doc {typed} is not a file of this project that git can see"
        )
    return path


def _bind(session: Session, path: str, name: str | None, docs: list[str]) -> Project:
    known = session.state.projects
    here = [each for each in known if each.path == path]
    scope = session.scope or (here[0].scope if len(here) == 1 else DEFAULT_SCOPE)
    check_name(scope, "scope")
    bound = next((each for each in here if each.scope == scope), None)
    if bound and name and name not in bound.ids:
        raise invalid(f"this folder is already the project {bound.id}; leave --project out")
    name = bound.id if bound else name or _default_id(session.git, scope, path, known)
    if not bound and (other := next((each for each in known if name in each.ids), None)):
        raise invalid(
            f"{name} is already {other.path or '.'} in {other.scope}; pick another --project"
        )
    if not bound or not set(docs) <= set(bound.docs):
        session.draft.add(ProjectBind(id=name, scope=scope, path=path, docs=tuple(docs)))
    return next(each for each in session.state.projects if (each.scope, each.path) == (scope, path))


def _default_id(repository: Repository, scope: str, path: str, known: list[Project]) -> str:
    """Named after the remote if there is one: a clone's folder may be called anything."""
    remote = sync_remote(repository)
    url = remote and repository.setting(f"remote.{remote.name}.url")
    place = (url or repository.location.common_dir).rstrip("/").removesuffix(".git").rstrip("/")
    name = re.split("[/:]", place)[-1]
    taken = {each for project in known for each in project.ids}
    spellings = (f"{name}-{tail}" for tail in (os.path.basename(path), path))
    slugs = (re.sub(r"[^\w.-]+", "-", each).strip("-.") or "project" for each in spellings)
    names = [f"{scope}.{slug}" for slug in slugs]
    return (names[1] if names[0] in taken else names[0])[:200]


def _file_names(worktree: Worktree, folder: str) -> list[str]:
    names = []
    for below in ("", ".github", "docs"):
        with suppress(OSError):
            listed = os.listdir(os.path.join(worktree.repository.root, folder, below))
            names += [os.path.join(below, name) for name in listed]
    return sorted(name for name in names if worktree.sees(os.path.join(folder, name)))


def _observe(session: Session, project: Project, dry_run: bool) -> Onboarded:
    from devtwin.briefing.onboarding.observe import observe, wanted

    worktree, folder = session.worktree, project.path
    assert worktree
    checker = session.checker(project)
    names, docs = (
        _file_names(worktree, folder),
        [os.path.relpath(d, folder or ".") for d in project.docs],
    )

    def target(name: str) -> str:
        """A README is often a link to another file of the repository."""
        return session.git.relative(os.path.join(session.git.root, folder, name)) or ""

    read = ((name, worktree.read(target(name))) for name in [*wanted(names), *docs])
    files = {name: data for name, data in read if data is not None}
    title = project.id.removeprefix(project.scope + ".")
    found, skipped = observe(files, names, [doc for doc in docs if doc in files], title)

    citer, prefix = Citer(checker.files, folder), f"onboard:{project.scope}/{folder}:"
    created = []
    superseded: list[str] = []
    for each in found:
        origin = prefix + each.slot
        previous = origins.latest(session.state, origin)
        try:
            sources = tuple(citer.cite(Source("file", target(name))) for name in each.sources)
            content = RecordContent(
                kind=each.kind, title=each.title, body=each.body, sources=sources
            )
            if previous and _stands(previous, content, checker):
                continue
            replaced = (previous.id,) if previous and previous.live else ()
            content = evolve(content, supersedes=replaced)
            add = origins.next_version(origin, content, previous, project=project.id)
            session.draft.add(add, contents=(content,))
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
    gone = [record.id for record in live if record.origin not in slots and not skipped]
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


def _stands(previous: Record, content: RecordContent, checker: Checker) -> bool:
    """Whether there is nothing to write. What a person retired or replaced stays so."""
    if not origins.says_the_same(previous, content):
        return False
    if previous.live:
        return checker.label(previous) in ("current", "unbound-source")
    return previous.note != _WITHDRAWN
