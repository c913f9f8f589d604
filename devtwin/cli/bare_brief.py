"""Prints the brief. With no options that needs no parser, which would add a sixth to its time."""

import os
import sys
from functools import partial
from typing import Any

from devtwin.cli.call import Call
from devtwin.cli.terminal import print_text, style_of
from devtwin.git.repository import Repository
from devtwin.hooks import OUTSIDE_A_PROJECT
from devtwin.model.errors import DevtwinError
from devtwin.render import digest as render
from devtwin.render.errors import error_text
from devtwin.verbs import briefs


def run_bare_brief(repository: Repository | None) -> int:
    """Ends with the status that the parser would give."""
    call = Call(repository, as_json=False)
    try:
        print_brief(call)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
    except Exception as error:
        return call.fail(error)
    return 0


def print_brief(call: Call, since: str | None = None, peek: bool = False, **focus: Any) -> None:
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
