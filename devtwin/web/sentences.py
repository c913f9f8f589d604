"""A line of the log as a sentence: who, a verb, the item, and the rest."""

from typing import NamedTuple

from devtwin.model.ids import short
from devtwin.model.vocabulary import QUESTION_TAG
from devtwin.render.board import status_name
from devtwin.verbs.finding.history import LogLine

_VERBS = {
    "commented": "commented on",
    "observed": "marked as observed",
    "title": "retitled",
}
_FIELDS = {"body": "description", "closed": "status", "dependencies": "blockers"}


class Deed(NamedTuple):
    verb: str
    rest: str = ""


def deed(line: LogLine) -> Deed:
    event = line.event
    match line.what:
        case ("status",):
            return Deed("moved", f"to {status_name(event['status'])}")
        case ("priority",):
            return Deed("gave", f"{event['priority']} priority")
        case ("assignee",):
            name = event["assignee"]
            return Deed("assigned", f"to {name}") if name else Deed("unassigned")
        case ("superseded",):
            return Deed("superseded", f"with {short(event['successor'])}")
        case ("created",) if event.get("status") == "proposed":
            return Deed("proposed")
        case ("created",) if QUESTION_TAG in event.get("tags", ()):
            return Deed("asked")
        case ("created",) if line.type == "record.add":
            return Deed("recorded")
        case ("dependencies",) if not event.get("removeBlockers"):
            return Deed("added a blocker to")
        case ("dependencies",) if not event.get("addBlockers"):
            return Deed("removed a blocker from")
        case (word,) if word in ("title", "closed") or line.type != "task.edit":
            return Deed(_VERBS.get(word, word))
    return Deed("edited", f"({', '.join(_FIELDS.get(word, word) for word in line.what)})")
