"""init and project."""

import os

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command, group
from devtwin.render.sharing import onboarded_text
from devtwin.render.table import table
from devtwin.upkeep import initialise
from devtwin.upkeep.report import initialised_text
from devtwin.verbs.projects import folders


@command("init", "init", "init --no-sync --preference language=en")
@options.many("--preference", "preferences", "K=V", "A personal preference, shown in your briefs.")
@click.option(
    "--sync/--no-sync", default=None, help="Share the board through git, or keep it local."
)
def init(call: Call, preferences: tuple[str, ...], sync: bool | None) -> None:
    """Onboard this repository, or join the board that its remote has.

    Safe to repeat. It changes none of your files, your index or your branches.
    """
    chosen = options.pairs(preferences, "--preference", "KEY=VALUE")
    call.show(initialise.init(call.session, preferences=chosen, sync=sync), initialised_text)


project = group("project", "Bind repositories and monorepo folders.", "project list")


@command("onboard", "project onboard --scope team --repo src", within=project)
@click.option("--repo", metavar="PATH", help="The repository, or a folder of it (default: here).")
@click.option("--project", "name", metavar="ID", help="Its id (default: SCOPE.REPOSITORY).")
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
    done = folders.onboard(call.session, project=name, docs=paths, dry_run=dry_run)
    call.show(done, onboarded_text)


@command("list", "project list", within=project)
def list_projects(call: Call) -> None:
    """List this repository's projects."""
    listed = folders.list_projects(call.session)
    rows = [(each["id"], each["scope"], each["path"]) for each in listed.items]
    text = table(("project", "scope", "folder"), rows, call.width)
    call.show(listed, lambda _: text or "No project yet: devtwin init")
