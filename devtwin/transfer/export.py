"""`export`: the board as its own files, with nothing personal."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import ProjectBind
from devtwin.model.project import Project
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.store import layout
from devtwin.store.layout import is_tombstone
from devtwin.store.log import File
from devtwin.store.reader import parse_stored
from devtwin.transfer.readers import export_file
from devtwin.verbs.session import Session


@frozen
class Export:
    #: Read once, as they are needed.
    rows: Iterator[dict[str, Any]]
    #: What was left out. Complete once the rows have been read.
    notes: list[str]

    def lines(self) -> Iterator[str]:
        return map(export_file.line, self.rows)


def export(session: Session, *, all_scopes: bool = False) -> Export:
    """Every event and record of the scope, as `import devtwin` restores them."""
    projects = exported_projects(session, all_scopes)
    hidden = [each for each in session.state.projects if each not in projects]
    notes = ["other scopes were left out; --all-scopes includes them"] if hidden else []
    hidden_ids = {name for project in hidden for name in project.ids}
    return Export(export_file.rows(_files(session, hidden_ids, notes)), notes)


def exported_projects(session: Session, all_scopes: bool) -> list[Project]:
    projects = session.state.projects
    scopes = {project.scope for project in projects}
    if scopes and (all_scopes or scopes == {session.scope or min(scopes)}):
        return projects
    scope = session.scope if session.scope in scopes else session.project.scope
    return [project for project in projects if project.scope == scope]


def _files(
    session: Session, hidden: set[str], notes: list[str]
) -> Iterator[tuple[str, bytes, Any]]:
    """Entries in order, each after the records that it names, so a part of the file is of use."""
    copies: dict[str, list[File]] = {}
    for file in session.log.added(session.state.tips.values(), ()):
        copies.setdefault(file.path, []).append(file)

    def read(path: str) -> tuple[str, bytes, Any] | None:
        for data in map(session.log.read, copies.pop(path)):
            if data is None:
                message = f"this clone lacks {path}, so the export would not be whole"
                raise DevtwinError(Code.STORE_DAMAGED, message, remedy=Remedy("doctor", fix=True))
            with suppress(DevtwinError):
                if layout.is_genuine(path, data) and type(content := parse_stored(data)) is dict:
                    return path, data, content
        notes.append(f"{path} is damaged and was left out; see devtwin doctor")
        return None

    for entry in filter(None, map(read, sorted(filter(layout.entry_name, copies)))):
        listed = entry[2].get("events")
        events = [each for each in listed if type(each) is dict] if type(listed) is list else []
        # A write never spans scopes.
        if hidden and any(_project_of(session, event) in hidden for event in events):
            continue
        for path in (layout.record_path(str(event["hash"])) for event in events if "hash" in event):
            if path in copies and (record := read(path)):
                yield record
        yield entry
    # They hold no text, and keep a restored board from taking back what was purged.
    shared = [path for path in copies if is_tombstone(path) and not layout.is_private(path)]
    yield from filter(None, map(read, sorted(shared)))


def _project_of(session: Session, event: dict[str, Any]) -> str | None:
    item_id, state = str(event.get("id")), session.state
    if event.get("type") == ProjectBind.type:
        # Where another scope bound that id first, this one goes by a longer name.
        renamed = f"{event.get('scope')}.{item_id}"
        is_renamed = item_id in state.clashes and renamed in state.folders
        return renamed if is_renamed else item_id
    item = state.task(item_id) if item_id.startswith(ids.TASK) else state.record(item_id)
    return item.project if item else None
