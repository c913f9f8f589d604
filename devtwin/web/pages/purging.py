"""Erasing text for good, in two steps: a preview, and a button that erases just that."""

from typing import Any

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.text import counted
from devtwin.render.purging import purge_text
from devtwin.verbs import purging
from devtwin.web.replies import Button, Done
from devtwin.web.routes import action, page
from devtwin.web.visit import Visit


@page("/purge", "purge.html")
def purge_form(visit: Visit) -> dict[str, Any]:
    return {}


@action("/purge")
def purge(visit: Visit) -> Done:
    items, text = visit["items"].replace(",", " ").split(), visit.get("text")
    if expected := visit.get("expect"):
        done = purging.purge(visit.session, items, text=text, expect=expected)
        rest = [f"It stays in {place}" for place in done.left_in]
        rest += ["Sync to erase it from the remote"] * done.shared
        erased = f"Erased text in {counted(len(done.items), 'item')}"
        return Done(". ".join([erased, *rest]), "/activity")
    plan = purging.preview(visit.session, items, text=text)
    fields = {"items": visit["items"], "text": visit["text"], "expect": plan.token}
    raise DevtwinError(
        Code.NEEDS_A_PERSON,
        "nothing has been erased yet",
        preview=purge_text(plan),
        button=Button("Erase it for good", "/purge", fields),
    )
