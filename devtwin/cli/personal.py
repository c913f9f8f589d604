"""project, scope and profile."""

import os
from contextlib import suppress
from typing import Any

from devtwin.cli import options
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import command, group
from devtwin.environment import pilot_path
from devtwin.model.errors import DevtwinError
from devtwin.model.pilot import PolicyFile
from devtwin.render.personal import profile_text, scope_text
from devtwin.render.sharing import onboarded_text
from devtwin.render.table import table
from devtwin.verbs import projects
from devtwin.verbs.pilot import personal

group("scope", "Give a scope your own hubs and policies.", "scope list")
group("profile", "Say who you are, for your own briefs.", "profile show")

_POLICY = "ID=HUB:FILE[:required]"


@command("scope add", "scope add team --hub notes=docs --policy style=notes:style.md:required")
@options.argument("name")
@options.many("--hub", "hubs", "ID=DIR", "A local folder of knowledge.")
@options.many("--policy", "policies", _POLICY, "A file of a hub to put in each brief.")
def add(call: Call, name: str, hubs: tuple[str, ...], policies: tuple[str, ...]) -> None:
    """Add a scope to your pilot, or add to one."""
    typed_hubs = options.pairs(hubs, "--hub", "ID=DIR")
    folders = {hub: call.path(os.path.expanduser(path)) for hub, path in typed_hubs.items()}
    files = [_policy(*pair) for pair in options.pairs(policies, "--policy", _POLICY).items()]
    call.show(
        personal.add_scope(pilot_path(call.pilot), name, hubs=folders, policies=files), scope_text
    )


def _policy(name: str, typed: str) -> PolicyFile:
    hub, _, rest = typed.partition(":")
    file, _, mark = rest.rpartition(":")
    if mark.lower() not in ("required", "optional"):
        file, mark = rest, ""
    if not file:
        raise UsageError(f"--policy takes {_POLICY}")
    return PolicyFile(name, hub, file, mark.lower() == "required")


@command("scope remove", "scope remove team --policy style")
@options.argument("name")
@options.many("--policy", "policies", "ID", "Remove only this policy.")
def remove(call: Call, name: str, policies: tuple[str, ...]) -> None:
    """Forget a scope's hubs and policies. Its projects stay."""
    call.show(
        personal.remove_from_scope(pilot_path(call.pilot), name, policies=policies), scope_text
    )


@command("scope list", "scope list")
def list_scopes(call: Call) -> None:
    """List your scopes, and those that this repository is bound in."""
    bound = []
    with suppress(DevtwinError):
        bound = [project.scope for project in call.session.state.projects]
    listed = personal.list_scopes(pilot_path(call.pilot), bound)
    call.show(listed, lambda _: "\n".join(map(scope_text, listed.items)) or "No scopes.")


@command("profile set", 'profile set "I know Go well, and prefer short answers."')
@options.argument("text", "[TEXT]")
@options.body
def set_profile(call: Call, text: str | None, **body: Any) -> None:
    """Set your profile, or with an empty text remove it. It never leaves this machine."""
    words = options.text_or_body(call, text, body)
    call.show(personal.set_profile(pilot_path(call.pilot), words), profile_text)


@command("profile show", "profile show")
def show_profile(call: Call) -> None:
    """Show your profile and preferences."""
    call.show(personal.show_profile(pilot_path(call.pilot)), profile_text)


group("project", "Bind repositories and monorepo folders.", "project list")


@command("project onboard", "project onboard --scope team --repo src")
@options.option("--repo", "PATH", "The repository, or a folder of it (default: here).")
@options.option("--project", "ID", "Its id (default: SCOPE.REPOSITORY).", "name")
@options.many("--doc", "docs", "FILE", "Another document to read.")
@options.flag("--dry-run", "Show the records, and write nothing.")
def onboard(
    call: Call, repo: str | None, name: str | None, docs: tuple[str, ...], dry_run: bool
) -> None:
    """Bind a folder to a project, and record what its files say.

    Run again, it supersedes only what changed.
    """
    folder = call.path(repo or os.curdir)
    in_folder = (os.path.join(folder, doc) for doc in docs)
    paths = [
        os.path.abspath(p if os.path.exists(p) else call.path(d))
        for d, p in zip(docs, in_folder, strict=True)
    ]
    call.cwd = folder if repo else call.cwd
    done = projects.onboard(call.session, project=name, docs=paths, dry_run=dry_run)
    call.show(done, onboarded_text)


@command("project list", "project list")
def list_projects(call: Call) -> None:
    """List this repository's projects."""
    listed = projects.list_projects(call.session)
    rows = [(each["id"], each["scope"], each["path"]) for each in listed.items]
    text = table(("project", "scope", "folder"), rows, call.width)
    call.show(listed, lambda _: text or "No project yet: devtwin init")
