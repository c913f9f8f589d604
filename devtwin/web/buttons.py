"""The operations that one button carries out, and a remedy as such a button."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from devtwin.model.errors import DevtwinError
from devtwin.model.remedy import Argument, Remedy
from devtwin.verbs.guarded_writes import checksum, show_item
from devtwin.verbs.operations import OPERATIONS
from devtwin.verbs.session import Session
from devtwin.web.replies import Button


class Words(NamedTuple):
    label: str
    done: str


BUTTONS = {
    "task edit": Words("Change it", "changed"),
    "task claim": Words("Take it over", "claimed"),
    "task release": Words("Release it", "released"),
    "task close": Words("Close it", "closed"),
    "task reopen": Words("Reopen it", "reopened"),
    "record confirm": Words("Confirm it", "confirmed"),
    "record dispute": Words("Dispute it", "disputed"),
    "record retire": Words("Retire it", "retired"),
    "record revalidate": Words("Revalidate it", "revalidated"),
    "record restore": Words("Restore it", "restored"),
    "record promote": Words("Apply it everywhere", "promoted"),
    "record supersede": Words("Keep it", "kept"),
}
_LINKS = {
    "task show": Button("See the task", "/tasks/{task}"),
    "record show": Button("See the record", "/records/{record}"),
    "record share": Button("See the private record", "/records/{record}"),
    "task list": Button("See all tasks", "/tasks"),
    "record list": Button("See all records", "/records"),
}
# A remedy with one of these leaves something for its reader to fill in.
_PLACEHOLDERS = {"TEXT", "TITLE", "PATH"}


def button(remedy: str | None, session: Session | None = None) -> Button | None:
    """None if only a terminal can carry it out. A write needs the session, to be guarded."""
    if not isinstance(remedy, Remedy):
        return None
    operation = remedy.operation
    fields = {name: _as_field(value) for name, value in remedy.arguments.items()}
    if link := _LINKS.get(operation):
        quoted = {name: quote(value, safe="") for name, value in fields.items()}
        return link._replace(path=link.path.format(**quoted))
    if operation == "sync" and not fields:
        return Button("Sync", "/sync", {})
    item = fields.get("task") or fields.get("record") or fields.get("by")
    if not (session and item and operation in BUTTONS):
        return None
    if fields.keys() - OPERATIONS[operation].parameters.keys() or _PLACEHOLDERS & {
        *fields.values()
    }:
        return None
    with suppress(DevtwinError):
        found = show_item(session, item)
        fields |= {"operation": operation, "seen_checksum": checksum(found)}
        return Button(BUTTONS[operation].label, f"/items/{found.id}/judge", fields)
    return None


def _as_field(value: Argument) -> str:
    return "\n".join(value) if isinstance(value, list | tuple) else str(value)
