"""What an identity would be told now, and what it would not."""

import posixpath
import re
from contextlib import suppress
from typing import Any

from devtwin.model.errors import DevtwinError
from devtwin.model.task import Task
from devtwin.model.text import one_line
from devtwin.render.digest import MOST_BYTES, digest_text
from devtwin.verbs import briefs, cursors
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import page as paged
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import people
from devtwin.web.routes import page
from devtwin.web.visit import Visit

_PAGE_SIZE = 15


@page("/brief", "brief.html", worktree=True)
def show_brief(visit: Visit) -> dict[str, Any]:
    session = visit.session
    known = dict.fromkeys([session.identity, *cursors.readers(session), *people.assignees(session)])
    typed = session.actor.spelled_out(one_line(visit["as"]) or "me")
    reader = people.acting_as(session, visit.site.names.meant(typed, known))
    work = visit["for"].strip()
    if task := _task_named(session, work):
        digest = briefs.my_brief(reader, task=task.id)
    elif _is_path(session, work):
        digest = briefs.my_brief(reader, paths=[work])
    else:
        digest = briefs.my_brief(reader, about=work or None)
    told = digest_text(digest, reader.clock())
    context, chosen = digest.context, {record.id for record in digest.shown}
    current = [*(record.id for record in context.records), *context.omitted_ids]
    unsaid = [*told.crowded_out, *(each for each in current if each not in chosen)]
    return {
        "task": task,
        "reader": reader.identity,
        "known": list(known),
        "has_cursor": cursors.load(reader) is not None,
        "sections": [part.split("\n") for part in told.text.split("\n\n")],
        "used": len(told.text.encode(errors="replace")) + 1,
        "room": MOST_BYTES,
        "cut": dict(told.cut),
        "left_out": paged(unsaid, session.state.record, _PAGE_SIZE, visit.offset()),
        "size": _PAGE_SIZE,
    }


def _task_named(session: Session, text: str) -> Task | None:
    """A word such as `face` could start an id too, but is likelier a word."""
    if re.fullmatch(r"\S*\d\S*", text) or session.state.names.get(text.lower()):
        with suppress(DevtwinError):
            return session.tasks().view(find_task(session, text))
    return None


def _is_path(session: Session, text: str) -> bool:
    """A bare word such as `docs` could be a folder too, but is likelier a word."""
    path = posixpath.normpath(posixpath.join(session.project.path, text))
    return bool(re.search("[/.]", text) and session.worktree and session.worktree.committed(path))
