"""brief, changes and context."""

import os
import sys
from functools import partial
from typing import Any

from devtwin.cli import options
from devtwin.cli.call import Call, UsageError, print_text, style_of
from devtwin.cli.command import command, group
from devtwin.model.errors import OUTSIDE_A_PROJECT, DevtwinError
from devtwin.render import digest as render
from devtwin.render.style import error_text
from devtwin.verbs import briefs

_focus = options.together(
    options.option("--for", "TEXT", "Choose records that bear on this work.", "about"),
    options.option("--task", "T", "Choose records that bear on this task."),
    options.many("--path", "paths", "P", "Choose records that cite this file or folder."),
)
_position = options.together(
    options.option("--since", "CURSOR", "Start from this cursor, and leave yours be."),
    options.flag("--peek", "Leave your cursor where it is."),
)
# These are here for the help. `cli.start` hands a call that has one to `hooks.run`.
_HOOKS = {
    "--stop": "Be the Stop hook: ask once to commit, push and take a ready task.",
    "--after-tool": "Be the tool hook: tell news, and records on a file or an error.",
    "--prompt": "Be the prompt hook: tell news that cannot wait.",
    "--subagent": "Be the subagent hook: give a subagent its own short brief.",
    "--permit": "Be the permission hook: allow devtwin's own MCP tools, and no other.",
    "--user": "Mark a hook as yours, so that it and a project's speak only once.",
}
_hooks = options.together(
    options.option(
        "--hook", "HOST", "Answer as a hook of that host, which is named as in `setup`."
    ),
    *(options.flag(flag, text, "hook") for flag, text in _HOOKS.items()),
)
_text = options.flag("--text", "Print text instead of JSON.")


@command("brief", "brief", 'brief --for "retry failed uploads"', "brief --base main")
@_position
@_focus
@options.option("--base", "REV", "Brief a reviewer on what changed since REV instead.")
@options.option(
    "--format",
    "text|markdown",
    "With --base, `markdown` is for a pull request.",
    "form",
    choices=["text", "markdown"],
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
    del focus["hook"]
    if base or form == "markdown":
        if not base or since or any(focus.values()):
            problem = "--base takes no other focus" if base else "--format markdown needs --base"
            raise UsageError(problem)
        _brief_a_change(call, base, form)
        return
    _print_brief(call, since, peek, **focus)


def _brief_a_change(call: Call, base: str, form: str | None) -> None:
    from devtwin.render.change_brief import change_markdown, change_text
    from devtwin.verbs.change_brief import change_brief
    from devtwin.verbs.fresh_checkout import fetch_unless_joined

    fetch_unless_joined(call.session)
    change = change_brief(call.session, base=base)
    call.show(change, change_markdown if form == "markdown" else change_text)


@command("changes", "changes")
@_position
@options.number("--limit", 0, "Show only N, and leave your cursor be if there are more.")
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


group("context", "The records of a brief, as JSON.", "context brief")


@command("context brief", 'context brief --scope team --cwd "$PWD"')
@_focus
@_text
def context_brief(call: Call, text: bool, **focus: Any) -> None:
    """Print the current records, their freshness and a receipt."""
    call.as_json |= not text
    result = briefs.context_brief(call.session, **focus)
    call.show(result, lambda _: render.context_table(result, call.width))


@command("context resolve", "context resolve --text")
@_focus
@_text
def resolve(call: Call, text: bool, **_focus_changes_nothing: Any) -> None:
    """Print which project this folder belongs to.

    It takes the options of `context brief`, so that one can be swapped for the other.
    """
    call.as_json |= not text
    call.show(briefs.resolve(call.session), render.resolved_text)


def _print_brief(call: Call, since: str | None, peek: bool, **focus: Any) -> None:
    try:
        session = call.session
        _ = session.project
    except DevtwinError as error:
        if error.code not in OUTSIDE_A_PROJECT:
            raise
        if _showed_boards_below(call):
            return
        # A hook or a script hears nothing; a person at a terminal is told why.
        if sys.stdout.isatty():
            print_text(error_text(error).replace("error", "no brief", 1), sys.stderr)
        return
    digest = briefs.my_brief(session, since=since, **focus)
    told = render.BriefText("", True)
    if not call.as_json:
        with style_of(sys.stdout):
            told = render.digest_text(digest, session.clock())
    call.show(digest, lambda _: told.text)
    if not peek and since is None:
        briefs.mark_seen(session, digest.cursor, in_full=told.in_full)


def _showed_boards_below(call: Call) -> bool:
    from devtwin.agents.overview import overview, overview_text
    from devtwin.agents.surroundings import boards_below
    from devtwin.environment import open_session

    folder = os.path.realpath(call.cwd or os.curdir)
    opened = partial(open_session, scope=call.scope, pilot=call.pilot, actor=call.actor)
    if (found := overview(folder, boards_below(folder), opened)).total:
        call.show(found, overview_text)
    return bool(found.total)
