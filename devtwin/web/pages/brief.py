"""What an identity would be told now, and what it would not."""

import re
from typing import Any

from devtwin.model.text import one_line
from devtwin.render import lines
from devtwin.render.digest import MOST_BYTES, digest_text
from devtwin.verbs import briefs, cursors, people
from devtwin.verbs.page import page as paged
from devtwin.web.routes import Visit, page

_PAGE_SIZE = 15
_REST = re.compile(r"^  … ([\d,]+) more: ", re.MULTILINE)


@page("/brief", "brief.html", worktree=True)
def show_brief(visit: Visit) -> dict[str, Any]:
    session = visit.session
    reader = people.acting_as(session, one_line(visit["as"]) or session.identity)
    digest = briefs.my_brief(reader, about=visit.get("for"))
    text = digest_text(digest, reader.clock()).text
    # Stored text is always quoted, so it never has an empty line or one that starts like these.
    sections = text.split("\n\n")
    cut = {part.partition("\n")[0]: rest[1] for part in sections if (rest := _REST.search(part))}
    crowded_out = [
        r.id for r in digest.context.records if f"\n  {lines.record_line(r)}" not in text
    ]
    unsaid = [*crowded_out, *digest.context.omitted_ids]
    briefed = people.readers(session)
    known = dict.fromkeys([session.identity, *briefed, *people.assignees(session)])
    return {
        "reader": reader.identity,
        "known": list(known),
        "has_cursor": cursors.load(reader) is not None,
        "sections": [part.split("\n") for part in sections],
        "used": len(text.encode(errors="replace")) + 1,
        "room": MOST_BYTES,
        "cut": cut,
        "left_out": paged(unsaid, session.state.record, _PAGE_SIZE, visit.offset()),
        "size": _PAGE_SIZE,
    }
