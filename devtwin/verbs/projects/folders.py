"""Binds folders to projects."""

import os
from collections.abc import Sequence
from typing import Any

from devtwin.model.checks import check_name
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import ProjectBind
from devtwin.model.project import Project, is_within
from devtwin.verbs import binding
from devtwin.verbs.page import Page
from devtwin.verbs.projects.onboarding import Onboarded, record_observations
from devtwin.verbs.session import Session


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
        return record_observations(session, bound, named, dry_run)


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
