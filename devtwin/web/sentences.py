"""A line of the log as a sentence: who, a verb, the item, and the rest."""

from typing import NamedTuple

from devtwin.model.ids import short
from devtwin.model.vocabulary import QUESTION_TAG
from devtwin.render.board import status_name
from devtwin.verbs.finding.history import LogLine

_VERBS = {
    "commented": "commented on",
    "observed": "marked as observed",
}
_FIELDS = {"body": "description", "closed": "status", "dependencies": "blockers"}


class Predicate(NamedTuple):
    verb: str
    rest: str = ""


def predicate(line: LogLine) -> Predicate:
    event = line.event
    if line.type.endswith(".undo"):
        undone = ", ".join(_FIELDS.get(word, word) for word in event.get("what", ()))
        return Predicate("undid a change to", f"({undone})")
    match line.what:
        case ("status",):
            return Predicate("moved", f"to {status_name(event['status'])}")
        case ("title",):
            return Predicate("retitled", f"“{event['title']}”")
        case ("priority",):
            return Predicate("gave", f"{event['priority']} priority")
        case ("assignee",):
            name = event["assignee"]
            return Predicate("assigned", f"to {name}") if name else Predicate("unassigned")
        case ("superseded",):
            return Predicate("superseded", f"with {short(event['successor'])}")
        case ("created",) if event.get("status") == "proposed":
            return Predicate("proposed")
        case ("created",) if QUESTION_TAG in event.get("tags", ()):
            return Predicate("asked")
        case ("created",) if line.type == "record.add":
            return Predicate("recorded")
        case ("dependencies",) if not event.get("removeBlockers"):
            return Predicate("added a blocker to")
        case ("dependencies",) if not event.get("addBlockers"):
            return Predicate("removed a blocker from")
        case (word,) if word == "closed" or line.type != "task.edit":
            return Predicate(_VERBS.get(word, word))
    return Predicate("edited", f"({', '.join(_FIELDS.get(word, word) for word in line.what)})")
