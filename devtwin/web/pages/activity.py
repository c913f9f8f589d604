"""The log, and the search over everything."""

import re
from contextlib import suppress
from typing import Any

from devtwin.model.errors import DevtwinError
from devtwin.model.record import Record
from devtwin.model.task import Task, TaskCard
from devtwin.search.words import terms
from devtwin.verbs.finding import history
from devtwin.verbs.finding.search import search
from devtwin.verbs.lookup import find_item
from devtwin.verbs.page import PAGE_SIZE, Page
from devtwin.web.routes import Visit, page

_HITS = 20


@page("/activity", "activity.html")
def show_log(visit: Visit) -> dict[str, Any]:
    return {"log": history.log(visit.session, offset=visit.offset()), "size": PAGE_SIZE}


@page("/search", "search.html", worktree=True)
def show_hits(visit: Visit) -> dict[str, Any]:
    session, text = visit.session, visit["q"].strip()
    hits = (
        search(session, text, past=True, limit=_HITS, offset=visit.offset())
        if terms(text)
        else Page([], 0)
    )
    return {"hits": hits, "size": _HITS, "named": _named(visit, text)}


def _named(visit: Visit, text: str) -> Task | Record | None:
    """The task or record that the text is the number or id of."""
    if not re.fullmatch(r"#?\d+(-[0-9a-f]+)?|(rec|tsk)_[0-9a-f]+", text):
        return None
    with suppress(DevtwinError):
        item = find_item(visit.session, text)
        return visit.session.tasks().view(item) if isinstance(item, TaskCard) else item
    return None
