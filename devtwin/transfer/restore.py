"""`import devtwin`: the log's own files, back as they were. So ids and history are the same."""

from typing import NamedTuple

from devtwin.model import events, ids
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import Event
from devtwin.model.text import counted
from devtwin.store import layout
from devtwin.store.layout import is_tombstone
from devtwin.store.log import File
from devtwin.store.memory_log import MemoryLog
from devtwin.store.reader import Reader
from devtwin.store.restores import VIA, restore_files
from devtwin.store.state import State
from devtwin.store.tombstones import Erased
from devtwin.transfer.readers import export_file
from devtwin.transfer.readers.export_file import LogFile
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.report import Report
from devtwin.verbs.records.guards import for_a_person
from devtwin.verbs.session import Session


class _Arrival(NamedTuple):
    place: str
    event: Event
    is_new: bool


def restore(session: Session, source: SourcePath, dry_run: bool, report: Report) -> None:
    files = export_file.read(source, report)
    tombstones = [file for file in files if is_tombstone(file.path)]
    files = [file for file in files if not is_tombstone(file.path)]
    # Read as the board will read them, from a log of their own.
    staged = MemoryLog()
    reader = Reader(staged, staged.append({}, {f.path: f.data for f in files}, VIA) or {})

    with session.write(via=VIA, dry_run=dry_run, in_a_project=False) as draft:
        state = draft.base
        had = {file.path for file in session.log.added(state.tips.values(), ())}
        arrivals: list[_Arrival] = []
        added: list[str] = []
        for file in report.watched("Importing", files):
            if draft.was_purged(file.path):
                report.skip(file.place, None, "purged on this board")
                continue
            is_new = file.path not in had
            try:
                arrived = _events(reader, file, report if is_new else None)
            except DevtwinError as error:
                report.fail(file.place, None, error)
                continue
            arrivals += (_Arrival(file.place, event, is_new) for event in arrived)
            if is_new:
                draft.add_file(file.path, file.data)
                added.append(file.path)
        for file in _purges_to_apply(session, tombstones, had, set(added), report):
            draft.add_file(file.path, file.data)
        for path, data in restore_files(session.identity, added):
            draft.add_file(path, data)
        _report_items(arrivals, state, report)
        if session.repository and not state.projects and not dry_run:
            report.notes.append("run devtwin init, so that this board travels with git push")
        del files, staged, reader, arrivals
        report.progress("Saving", 0, None)


def _purges_to_apply(
    session: Session, tombstones: list[LogFile], had: set[str], added: set[str], report: Report
) -> list[LogFile]:
    """A purge reaches this board as it would by a sync, but only with what replaces the erased."""
    erased = Erased((file.path, file.data) for file in tombstones)
    doomed = had.intersection(erased)
    if doomed and session.is_agent:
        raise for_a_person("the export carries a purge of text on this board; a person imports it")
    heirs = {heir for path in doomed for heir in erased.replacements(path)}
    if not heirs <= had | added:
        reason = "it purges text on this board but lacks what stays; export again with --all-scopes"
        report.fail(tombstones[0].place, None, invalid(reason))
        return []
    if doomed:
        report.notes.append("text that was purged before the export is erased from this board too")
    return [file for file in tombstones if file.path not in had]


def _events(reader: Reader, file: LogFile, report: Report | None) -> list[Event]:
    """Raises if the file is of no use. One that is of some use is kept whole, as a fetch would."""
    if not layout.is_entry(file.path):
        reader.content(file.path.rpartition("/")[2].removesuffix(".json"))
        return []
    reading = reader.entry(File(file.path, file.path))
    if reading.problem and not reading.events:
        raise invalid(reading.problem)
    if reading.problem and report:
        report.notes.append(f"{file.place}: the rest of it was restored, but not {reading.problem}")
    return [logged.event for logged in reading.events]


def _report_items(arrivals: list[_Arrival], state: State, report: Report) -> None:
    """What the restored events mean for each task and record."""
    items: dict[str, tuple[str, str, list[str]]] = {}
    scopes, share_a_number = set(), set()
    for place, event, is_new in arrivals:
        if isinstance(event, events.ProjectBind):
            scopes.add(event.scope)
            continue
        num = event.num if isinstance(event, events.TaskCreate) else None
        name = f"#{num}" if num else ids.short(event.id)
        words = items.setdefault(event.id, (place, name, []))[2]
        if is_new:
            words.extend(word for word in event.words() if word != "created")
            report.comments += isinstance(event, events.TaskComment)
            if num and set(state.names[str(num)]) - {event.id}:
                share_a_number.add(event.id)
    for item_id, (place, name, words) in items.items():
        known = state.task(item_id) or state.whole_records.get(item_id)
        report.kept(place, name, item_id, new=not known, changes=words)
    if shared := len(share_a_number):
        report.notes.append(
            f"this board had already used the number of {counted(shared, 'restored task')}; "
            "such a number is now shown with a piece of the id, as in #1-7a3f"
        )
    if state.projects and (others := scopes - {project.scope for project in state.projects}):
        report.notes.append(f"the export keeps its own scope; pass --scope {min(others)} to see it")
