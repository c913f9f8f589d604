"""Messages as sentences, and a line of the log as one: who, a verb, the item, and the rest."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from devtwin.model.ids import short
from devtwin.model.text import inline
from devtwin.model.vocabulary import QUESTION_TAG, Did
from devtwin.render.board import status_name
from devtwin.verbs.finding.history import LogLine

_VERBS: dict[str, str] = {
    Did.COMMENTED: "commented on",
    "observed": "marked as observed",
    Did.DOCUMENT: "imported the document of",
    Did.TRACKED: "saw a commit of the code for",
    Did.MERGED: "saw the main line get the code for",
    Did.BRANCH_ENDED: "saw the end of the branch of",
}
_TAKING_BACK = {"undo": "undid a change to", "erase": "purged text of"}
_FIELDS = {
    "body": "description",
    "dependencies": "blockers",
    "defer": "start day",
    "due": "due day",
}


class Predicate(NamedTuple):
    verb: str
    rest: str = ""


def predicate(line: LogLine) -> Predicate:
    event = line.event
    if verb := _TAKING_BACK.get(line.type.partition(".")[2]):
        return Predicate(verb, _listed(event.get("what", ())))
    match line.what:
        case ("status",):
            return Predicate("moved", f"to {status_name(event['status'])}")
        case (Did.REVIEWED,):
            return Predicate("drafted a verdict on", f"({event['verdict']})")
        case (Did.HANDED_OVER,):
            return Predicate("handed", f"to {event['holder']}")
        case ("title",):
            return Predicate("retitled", f"“{event['title']}”")
        case ("priority",):
            return Predicate("gave", f"{event['priority']} priority")
        case ("assignee",):
            name = event["assignee"]
            return Predicate("assigned", f"to {name}") if name else Predicate("unassigned")
        case (Did.SUPERSEDED,):
            return Predicate("superseded", f"with {short(event['successor'])}")
        case (Did.CREATED,) if event.get("status") == "proposed":
            return Predicate("proposed")
        case (Did.CREATED,) if QUESTION_TAG in event.get("tags", ()):
            return Predicate("asked")
        case (Did.CREATED,) if line.type == "record.add":
            return Predicate("recorded")
        case ("dependencies",) if not event.get("removeBlockers"):
            return Predicate("added a blocker to")
        case ("dependencies",) if not event.get("addBlockers"):
            return Predicate("removed a blocker from")
        case (word,) if word == Did.CLOSED or line.type != "task.edit":
            return Predicate(_VERBS.get(word, word))
    return Predicate("edited", _listed(line.what))


def _listed(words: Iterable[str]) -> str:
    return f"({', '.join(_FIELDS.get(word, word) for word in words)})"


def sentence(text: str) -> str:
    """With a full stop, and a capital unless it starts with a path or an id."""
    return re.sub(r"^[a-z]+ ", lambda word: word[0].title(), inline(text)).rstrip(".") + "."
