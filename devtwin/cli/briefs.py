"""brief, changes and context."""

from typing import Any

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command, group
from devtwin.model.errors import DevtwinError
from devtwin.render import digest as render
from devtwin.verbs import briefs

_focus = options.together(
    click.option("--for", "about", metavar="TEXT", help="Choose records that bear on this work."),
    click.option("--task", metavar="T", help="Choose records that bear on this task."),
    options.many("--path", "paths", "P", "Choose records that cite this file or folder."),
)
_position = options.together(
    click.option("--since", metavar="CURSOR", help="Start from this cursor, and leave yours be."),
    options.flag("--peek", "Leave your cursor where it is."),
)
_text = options.flag("--text", "Print text instead of JSON.")


@command("brief", "brief", 'brief --for "retry failed uploads"')
@_position
@_focus
def brief(call: Call, since: str | None, peek: bool, **focus: Any) -> None:
    """Print what a session needs to start work.

    What others changed, open questions, who is working on what, the top ready tasks and the
    current records. Outside a project it prints nothing.
    """
    try:
        session = call.session
        _ = session.project
    except DevtwinError as error:
        if error.code in ("DEVTWIN_NOT_A_REPOSITORY", "DEVTWIN_PROJECT_UNBOUND"):
            return
        raise
    digest = briefs.my_brief(session, since=since, **focus)
    told = render.Told("", True) if call.as_json else render.digest_text(digest, session.clock())
    call.show(digest, lambda _: told.text)
    if not peek and since is None:
        briefs.mark_seen(session, digest.cursor, in_full=told.in_full)


@command("changes", "changes")
@_position
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Show only N, and leave your cursor be if there are more.",
)
def changes(call: Call, since: str | None, peek: bool, limit: int) -> None:
    """List all that others did since you last looked.

    This includes what a brief had no room for.
    """
    news = briefs.changes(call.session, since=since)
    items = [*news.changed, *news.changed_records]
    shown = items[: limit or None]
    result = {"items": shown, "total": len(items), "imports": news.imports}
    call.show(result, lambda _: render.news_text(news, limit))
    if not peek and since is None and shown == items:
        briefs.mark_read(call.session)


context = group("context", "The records of a brief, as JSON.", "context brief")


@command("brief", 'context brief --scope team --cwd "$PWD"', within=context)
@_focus
@_text
def context_brief(call: Call, text: bool, **focus: Any) -> None:
    """Print the current records, their freshness and a receipt."""
    call.as_json |= not text
    result = briefs.context_brief(call.session, **focus)
    call.show(result, lambda _: render.context_table(result, call.width))


@command("resolve", "context resolve --text", within=context)
@_text
def resolve(call: Call, text: bool) -> None:
    """Print which project this folder belongs to."""
    call.as_json |= not text
    call.show(briefs.resolve(call.session), render.resolved_text)
