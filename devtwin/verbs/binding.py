"""Finds the project that a folder or a name stands for."""

import re

from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import DEFAULT_SCOPE, Project, is_within
from devtwin.model.remedy import Remedy

NOT_ONBOARDED = "not-onboarded"
_OWN_SCOPES = "devtwin.scope"
# What a bare repository on a disk is often called, whatever it holds.
_NO_NAMES = ("origin", "remote", "upstream", "bare", "server", "central", "hub")


def nearest(projects: list[Project], repository: Repository | None, scope: str | None) -> Project:
    folder = repository.folder if repository else ""
    in_scope = [project for project in projects if scope in (None, project.scope)]
    around = [project for project in in_scope if is_within(folder, project.path)]
    if not around:
        raise _unbound(repository, scope, projects, in_scope)
    # A scope that a teammate binds must not take the default away from everyone else.
    own = repository.config.get(_OWN_SCOPES, []) if repository else []
    around = [project for project in around if project.scope in own] or around
    scopes = sorted({project.scope for project in around})
    if len(scopes) > 1:
        likely = DEFAULT_SCOPE if DEFAULT_SCOPE in scopes else scopes[0]
        raise DevtwinError(
            Code.SCOPE_AMBIGUOUS,
            f"this worktree is bound in several scopes: {', '.join(scopes)}; pass --scope",
            remedy=f"git config --replace-all {_OWN_SCOPES} {likely}",
            scopes=scopes,
        )
    return max(around, key=lambda project: len(project.path))


def _unbound(
    repository: Repository | None, scope: str | None, known: list[Project], in_scope: list[Project]
) -> DevtwinError:
    where = (repository.cwd if in_scope else repository.root) if repository else "."
    name = scope or (in_scope[0].scope if in_scope else DEFAULT_SCOPE)
    remedy = Remedy("project onboard", scope=name, repo=where)
    if in_scope:
        folders = ", ".join(sorted(project.path for project in in_scope))
        reason, message = "outside-bound-folders", f"This folder is in no project; try {folders}"
    elif known or scope:
        reason, message = "not-bound-in-scope", "Worktree not bound in selected scope"
    else:
        reason, message, remedy = NOT_ONBOARDED, "This repository has no board yet", Remedy("init")
    return DevtwinError(Code.PROJECT_UNBOUND, message, reason=reason, remedy=remedy)


def usual_scope(repository: Repository, projects: list[Project]) -> str:
    """The scope to bind in, where none is given."""
    try:
        return nearest(projects, repository, None).scope
    except DevtwinError:
        scopes = {project.scope for project in projects}
        return scopes.pop() if len(scopes) == 1 else DEFAULT_SCOPE


def remember_scope(repository: Repository, scope: str) -> None:
    """Note that this clone works in that scope."""
    if scope not in repository.config.get(_OWN_SCOPES, []):
        repository.configure("--add", _OWN_SCOPES, scope)


def default_id(repository: Repository, scope: str, path: str) -> str:
    """Named after the remote if there is one: a clone's folder may be called anything.

    The whole path is in it, so that two clones cannot give one id to two folders.
    """
    from devtwin.sync.remote import sync_remote

    remote = sync_remote(repository)
    url = remote and repository.setting(f"remote.{remote.name}.url")
    urls = filter(None, (url, repository.location.common_dir))
    names = [re.split("[/:]", p.rstrip("/").removesuffix(".git").rstrip("/"))[-1] for p in urls]
    name = names[-1] if names[0] in _NO_NAMES else names[0]
    slug = re.sub(r"[^\w.-]+", "-", f"{name}/{path}").strip("-.")
    return f"{scope}.{slug or 'project'}"[:200]


def named(projects: list[Project], scope: str, name: str, free: bool) -> Project:
    visible = [project for project in projects if project.scope == scope]
    for spelling in (name, f"{scope}.{name}"):
        for project in visible:
            if spelling in project.ids:
                return project
    if free and not any(name in project.ids for project in projects):
        return Project.unbound(name)
    names = ", ".join(project.id for project in visible)
    raise DevtwinError(
        Code.NOT_FOUND,
        f"the scope {scope} has no project {name!r}; it has {names}",
        remedy=Remedy("project list"),
    )
