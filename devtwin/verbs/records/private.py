"""Publishes a record that was kept in this clone."""

from collections.abc import Collection, Mapping

from attrs import evolve

from devtwin.model import codec, ids
from devtwin.model.errors import invalid
from devtwin.model.events import (
    RecordErase,
    RecordRestore,
    RecordRetire,
    RecordSupersede,
    RecordUndo,
)
from devtwin.model.events.base import Event
from devtwin.model.events.records import BasedEvent
from devtwin.model.remedy import Remedy
from devtwin.store import layout
from devtwin.store.draft import content_hash
from devtwin.store.reader import Reader
from devtwin.store.redaction import Rewriter, with_hashes
from devtwin.store.tombstones import tombstone_files
from devtwin.verbs.lookup import find_record
from devtwin.verbs.records.guards import for_a_person, live_record
from devtwin.verbs.records.viewing import show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes

# In a record that is live these have cancelled out, and they may name other private records.
_CANCELLED_OUT = (RecordSupersede, RecordRetire, RecordRestore, RecordUndo, RecordErase)


def _without_predecessors(event: Event, own_hashes: Collection[str]) -> Event:
    """Its basis may name the contents of the records that it replaced."""
    if not (isinstance(event, BasedEvent) and event.basis):
        return event
    outdates = tuple(each for each in event.basis.outdates if each in own_hashes)
    return evolve(event, basis=evolve(event.basis, outdates=outdates))


def _renamed(event: Event, hashes: Mapping[str, str]) -> Event:
    stored = codec.parse(codec.serialise(codec.encode(event)))
    return codec.decode_event(with_hashes(stored, hashes))


@writes(show_record)
def share(session: Session, record: str) -> str:
    """Publish a private record with its history. The private ones that it replaced stay here."""
    found, draft = find_record(session, record), session.draft
    if not found.private:
        return found.id
    live_record(session, found.id)
    if session.is_agent and found.author != session.identity:
        name = ids.short(found.id)
        message = f"{name} is someone else's private record, so only a person shares it"
        raise for_a_person(message, Remedy("record share", record=name))
    history = session.state.history(found.id)
    if len(history) != len(draft.base.history(found.id)):
        raise invalid("share a record apart from other writes to it")
    log, tips = session.log, draft.base.tips
    private = (file for file in log.added(tips.values(), ()) if layout.is_private(file.path))
    files = Rewriter({file.path: log.read(file) or b"" for file in private})
    owners, reader = files.owners(), Reader(log, tips)
    paths = {layout.PRIVATE + layout.record_path(name): name for name in owners}
    paths = {p: name for p, name in paths.items() if p in files.files and found.id in owners[name]}
    contents = {name: evolve(reader.content(name), supersedes=()) for name in paths.values()}
    renamed = {name: content_hash(content) for name, content in contents.items()}
    events = [
        evolve(
            _renamed(_without_predecessors(logged.event, renamed), renamed),
            by=None if logged.author == session.identity else logged.author,
        )
        for logged in history
        if not isinstance(logged.event, _CANCELLED_OUT)
    ]
    draft.stop_keeping_private(found.id)
    draft.add(*events, contents=tuple(contents.values()))
    gone = [path for path, name in paths.items() if owners[name] == {found.id}]
    for path, data in tombstone_files(dict.fromkeys(gone + files.entries_of(found.id))).items():
        draft.add_file(path, data)
    return found.id
