"""What happened, and the search over everything."""

from typing import Any

from devtwin.model.errors import Code, DevtwinError
from devtwin.search.words import terms
from devtwin.verbs.finding.activity import ActivityKind, activity
from devtwin.verbs.page import PAGE_SIZE, Page
from devtwin.web.routes import page
from devtwin.web.visit import Visit

_HITS = 20
_MOST_ACTORS = 50


@page("/activity", "activity.html")
def show_activity(visit: Visit) -> dict[str, Any]:
    session, timeline = visit.session, visit.site.timeline
    chosen = {name: visit.get(name) for name in ("actor", "item", "kind")}
    try:
        log = activity(session, timeline, **chosen, limit=PAGE_SIZE, offset=visit.offset())
    except DevtwinError as error:
        # The filter is sent while an id is still being typed.
        if error.code not in (Code.NOT_FOUND, Code.AMBIGUOUS):
            raise
        log = Page([], 0, reason=error.message)
    actors = timeline.actors[:_MOST_ACTORS]
    return {"log": log, "size": PAGE_SIZE, "actors": actors, "kinds": ActivityKind}


@page("/search", "search.html", worktree=True)
def show_hits(visit: Visit) -> dict[str, Any]:
    text, hits = visit["q"].strip(), Page[Any]([], 0)
    if terms(text):
        hits = visit.run("search", text=text, past=True, limit=_HITS, offset=visit.offset())
    return {"hits": hits, "size": _HITS}
