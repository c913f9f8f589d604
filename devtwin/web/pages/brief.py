"""What an identity would be told now, and what it would not."""

from typing import Any

from devtwin.model.text import one_line
from devtwin.render.digest import MOST_BYTES, digest_text
from devtwin.verbs import briefs, cursors
from devtwin.verbs.page import page as paged
from devtwin.verbs.tasks import people
from devtwin.web.routes import Visit, page

_PAGE_SIZE = 15


@page("/brief", "brief.html", worktree=True)
def show_brief(visit: Visit) -> dict[str, Any]:
    session = visit.session
    reader = people.acting_as(session, one_line(visit["as"]) or session.identity)
    digest = briefs.my_brief(reader, about=visit.get("for"))
    told = digest_text(digest, reader.clock())
    unsaid = [*told.crowded_out, *digest.context.omitted_ids]
    briefed = cursors.readers(session)
    known = dict.fromkeys([session.identity, *briefed, *people.assignees(session)])
    return {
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
