"""brief, changes and context."""

from typing import Any

import click

from devtwin.agents.hosts import HOSTS
from devtwin.cli import options
from devtwin.cli.bare_brief import print_brief
from devtwin.cli.command import Call, command, group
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
# These are here for the help. `cli.start` hands a call that has one to `hooks.run`.
_hooks = options.together(
    click.option(
        "--hook",
        type=click.Choice(list(HOSTS)),
        metavar="HOST",
        expose_value=False,
        help=f"Answer as a hook of {', '.join(HOSTS)}.",
    ),
    *(
        click.option(name, is_flag=True, expose_value=False, help=text)
        for name, text in {
            "--stop": "Be the Stop hook: ask once to commit, push and take a ready task.",
            "--after-tool": "Be the tool hook: tell news, and records on a file or an error.",
            "--prompt": "Be the prompt hook: tell news that cannot wait.",
            "--subagent": "Be the subagent hook: give a subagent its own short brief.",
            "--permit": "Be the permission hook: allow devtwin's own MCP tools, and no other.",
            "--user": "Mark a hook as yours, so that it and a project's speak only once.",
        }.items()
    ),
)
_text = options.flag("--text", "Print text instead of JSON.")


@command("brief", "brief", 'brief --for "retry failed uploads"', "brief --base main")
@_position
@_focus
@click.option("--base", metavar="REV", help="Brief a reviewer on what changed since REV instead.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    help="With --base, `markdown` is for a pull request.",
)
@_hooks
def brief(
    call: Call, since: str | None, peek: bool, base: str | None, form: str | None, **focus: Any
) -> None:
    """Print what a session needs to start work.

    What others changed, open questions, who is working on what, the top ready tasks and the
    current records. In a folder of repositories it prints a few lines on each, and elsewhere
    outside a project nothing.

    As a hook it reads the host's JSON on standard input and always exits with 0.
    `devtwin setup` installs the hooks.
    """
    if base or form == "markdown":
        if not base or since or any(focus.values()):
            problem = "--base takes no other focus" if base else "--format markdown needs --base"
            raise click.UsageError(problem, click.get_current_context())
        _brief_a_change(call, base, form)
        return
    print_brief(call, since, peek, **focus)


def _brief_a_change(call: Call, base: str, form: str | None) -> None:
    from devtwin.render.change_brief import change_markdown, change_text
    from devtwin.verbs.change_brief import change_brief
    from devtwin.verbs.fresh_checkout import fetch_unless_joined

    fetch_unless_joined(call.session)
    change = change_brief(call.session, base=base)
    call.show(change, change_markdown if form == "markdown" else change_text)


@command("changes", "changes")
@_position
@options.limit(0, "Show only N, and leave your cursor be if there are more.")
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
@_focus
@_text
def resolve(call: Call, text: bool, **_focus_changes_nothing: Any) -> None:
    """Print which project this folder belongs to.

    It takes the options of `context brief`, so that one can be swapped for the other.
    """
    call.as_json |= not text
    call.show(briefs.resolve(call.session), render.resolved_text)
