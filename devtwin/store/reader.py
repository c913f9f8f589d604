"""Turns the log's files into events. Whatever a file holds, reading it does not fail."""

from typing import Any, NamedTuple

from attrs import frozen

from devtwin.model import codec, limits
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import LoggedEvent, RecordAdd, RecordContent, RecordRevalidate
from devtwin.model.times import check_stamp
from devtwin.store import layout
from devtwin.store.log import File, Log, Tips


class UnfetchedError(DevtwinError):
    def __init__(self, path: str) -> None:
        super().__init__(
            "STORE_DAMAGED", f"{path} is not in this clone yet", remedy="devtwin doctor --fix"
        )


@frozen(kw_only=True)
class EntryHead:
    """What the events of one write share."""

    clock: int
    actor: str
    time: str
    via: str | None = None

    def __attrs_post_init__(self) -> None:
        check_stamp(self.time)
        limits.check_names("actor", [self.actor, self.via or ""])


class Reading(NamedTuple):
    events: list[LoggedEvent]
    problem: str | None = None
    #: More of it may become readable, once missing blobs arrive.
    unfetched: bool = False


class Reader:
    def __init__(self, log: Log, tips: Tips) -> None:
        self._log, self._tips = log, tips
        self._contents: dict[str, RecordContent] = {}

    def entry(self, file: File, but_by: str | None = None) -> Reading:
        """An entry's events; none if it was written by `but_by`."""
        try:
            head, entry_hash, items = self._head(file)
        except DevtwinError as error:
            return Reading([], error.message, isinstance(error, UnfetchedError))
        if head.actor == but_by:
            return Reading([])
        events, problem, unfetched = [], None, False
        for position, item in enumerate(items):
            try:
                event = codec.decode_event(item)
                if isinstance(event, RecordAdd | RecordRevalidate):
                    self.content(event.hash)
            except DevtwinError as error:
                problem = problem or f"event {position + 1}: {error.message}"
                unfetched |= isinstance(error, UnfetchedError)
            else:
                place = (head.clock, entry_hash, position)
                events.append(LoggedEvent(*place, head.actor, head.time, head.via, event))
        return Reading(events, problem, unfetched)

    def _head(self, file: File) -> tuple[EntryHead, str, list[Any]]:
        if (name := layout.entry_name(file.path)) is None:
            raise invalid("its name is not a clock and a hash")
        data = self._json([file], file.path)
        head = codec.decode_stored(data, EntryHead)
        if head.clock != name[0]:
            raise invalid("its clock is not the one in its name")
        if not isinstance(data.get("events"), list):
            raise invalid("it has no list of events")
        return head, name[1], data["events"]

    def content(self, record_hash: str) -> RecordContent:
        if record_hash not in self._contents:
            path = layout.record_path(record_hash)
            data = self._json(self._log.find(self._tips, path), path)
            self._contents[record_hash] = codec.decode_stored(data, RecordContent)
        return self._contents[record_hash]

    def _json(self, files: list[File], path: str) -> Any:
        for file in files:
            data = self._log.read(file)
            if data is not None and layout.is_genuine(path, data):
                if len(data) > limits.BLOB_BYTES:
                    raise limits.too_large(f"{path} is over 8 MiB")
                return codec.parse(data)
            if data is not None and layout.is_entry(path):
                raise invalid("its content is not what its name says")
        raise UnfetchedError(path)
