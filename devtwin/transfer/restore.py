"""`import devtwin`: the log's own files, back as they were. So ids and history are the same."""

from devtwin.model import events, ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import Event
from devtwin.model.text import counted
from devtwin.store import layout, withholding
from devtwin.store.log import File
from devtwin.store.memory_log import MemoryLog
from devtwin.store.reader import Reader
from devtwin.store.restores import VIA, restore_files
from devtwin.store.state import State
from devtwin.store.tombstones import Erased, is_tombstone
from devtwin.transfer.readers import export_file
from devtwin.transfer.readers.export_file import LogFile
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.readers.items import Found, Progress, Skip
from devtwin.transfer.report import Report
from devtwin.verbs.records.guards import for_a_person
from devtwin.verbs.session import Session


def restore(session: Session, source: SourcePath, dry_run: bool, progress: Progress) -> Report:
    files, failures = export_file.read(source, progress)
    tombstones = [file for file in files if is_tombstone(file.path)]
    files = [file for file in files if not is_tombstone(file.path)]
    report = Report(Found(skipped=failures))
    # Read as the board will read them, from a log of their own.
    staged = MemoryLog()
    reader = Reader(staged, staged.append({}, {f.path: f.data for f in files}, VIA) or {})

    with session.write(via=VIA, dry_run=dry_run, in_a_project=False) as draft:
        state = draft.base
        had = {file.path for file in session.log.added(state.tips.values(), ())}
        arrivals = _Arrivals(state)
        added: list[str] = []
        for done, file in enumerate(files):
            progress("Importing", done, len(files))
            is_new = file.path not in had
            if draft.was_purged(file.path):
                report.skip(Skip(file.place, None, "purged on this board"))
                continue
            try:
                arrived = _events(reader, file, report if is_new else None)
            except DevtwinError as error:
                report.skip(Skip(file.place, None, error.message, failed=True))
                continue
            arrivals.add(file.place, arrived, is_new)
            if is_new:
                draft.add_file(file.path, file.data)
                added.append(file.path)
        for file in _to_obey(session, tombstones, had, set(added), report):
            draft.add_file(file.path, file.data)
        for path, data in restore_files(session.identity, added):
            draft.add_file(path, data)
        if session.repository and not dry_run:
            withholding.note_elsewhere(session.git_log, (file.path for file in files))
        arrivals.tell(report)
        if session.repository and not state.projects and not dry_run:
            report.notes.append("run devtwin init, so that this board travels with git push")
        del files, staged, reader, arrivals
        progress("Saving", 0, None)
    return report


def _to_obey(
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
        report.skip(Skip(tombstones[0].place, None, reason, failed=True))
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
        raise DevtwinError(Code.INVALID_INPUT, reading.problem)
    if reading.problem and report:
        report.notes.append(f"{file.place}: the rest of it was restored, but not {reading.problem}")
    return [logged.event for logged in reading.events]


class _Arrivals:
    """What the restored events mean for each task and record."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._items: dict[str, tuple[str, str, list[str]]] = {}
        self._comments = 0
        self._scopes: set[str] = set()
        self._shared_numbers: set[str] = set()

    def add(self, place: str, arrived: list[Event], is_new: bool) -> None:
        state = self._state
        for event in arrived:
            if isinstance(event, events.ProjectBind):
                self._scopes.add(event.scope)
                continue
            name = f"#{event.num}" if isinstance(event, events.TaskCreate) else ids.short(event.id)
            changes = self._items.setdefault(event.id, (place, name, []))[2]
            if is_new:
                changes += (word for word in event.words() if word != "created")
                self._comments += isinstance(event, events.TaskComment)
                if isinstance(event, events.TaskCreate):
                    if set(state.names[str(event.num)]) - {event.id}:
                        self._shared_numbers.add(event.id)

    def tell(self, report: Report) -> None:
        state = self._state
        report.comments = self._comments
        for item_id, (place, name, changes) in self._items.items():
            known = state.task(item_id) or state.whole_records.get(item_id)
            report.kept(place, name, item_id, new=not known, changes=changes)
        if shared := len(self._shared_numbers):
            report.notes.append(
                f"this board had already used the number of {counted(shared, 'restored task')}; "
                "such a number is now shown with a piece of the id, as in #1-7a3f"
            )
        scopes = {project.scope for project in state.projects}
        if scopes and (others := self._scopes - scopes):
            name = min(others)
            report.notes.append(f"the export keeps its own scope; pass --scope {name} to see it")
