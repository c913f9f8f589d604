"""Turns the log's files into events. Whatever a file holds, reading it does not fail."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from devtwin.model import codec, limits
from devtwin.model.checks import require
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import Event, LoggedEvent, RecordAdd, RecordContent, RecordRevalidate
from devtwin.model.position import PRIVATE_ENTRY
from devtwin.model.remedy import Remedy
from devtwin.model.times import check_stamp
from devtwin.model.values import frozen
from devtwin.store import layout
from devtwin.store.log import FROM_GIT, File, Log, Tips

MOST_EVENTS = 50_000
MOST_NESTING = 32

_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class AbsentError(DevtwinError):
    """The log has no such file, though a later merge may bring it."""

    def __init__(self, path: str, why: str = "is not in the log") -> None:
        super().__init__(Code.STORE_DAMAGED, f"{path} {why}", remedy=Remedy("sync"))


class UnfetchedError(AbsentError):
    """The log has the file, but this clone lacks its blob."""

    def __init__(self, path: str) -> None:
        super().__init__(path, "is not in this clone yet")


@frozen(kw_only=True)
class EntryHead:
    """What the events of one write share."""

    clock: int
    actor: str
    time: str
    via: str | None = None
    #: The writer's, where the project's id does not begin with it.
    scope: str | None = None
    #: Of an entry that a purge rewrote: the hash that it first had, which keeps its place.
    was: str | None = None
    salt: str | None = None

    def __attrs_post_init__(self) -> None:
        check_stamp(self.time)
        limits.check_names("actor", [self.actor, self.via or ""])
        require(self.was is None or re.fullmatch("[0-9a-f]{32}", self.was), "hash", self.was)


class Reading(NamedTuple):
    events: list[LoggedEvent]
    problem: str | None = None
    #: More of it may become readable, once the log has grown or missing blobs have arrived.
    waits: bool = False
    unfetched: bool = False
    scope: str | None = None


class Written(NamedTuple):
    """What this process has just written, and so need not read back."""

    entries: dict[str, Reading]
    contents: dict[str, RecordContent]


class Reader:
    def __init__(self, log: Log, tips: Tips, written: Written | None = None) -> None:
        self._log, self._tips = log, tips
        self._entries, self._contents = written or ({}, {})

    def entry(self, file: File, but_by: str | None = None) -> Reading:
        """An entry's events; none if all of it was the doing of `but_by`."""
        if file.path in self._entries:
            return self._entries[file.path]
        try:
            data = self._data(file)
            if but_by and isinstance(data, dict) and data.get("actor") == but_by:
                if data.get("via") != FROM_GIT and "record.track" not in str(data.get("events")):
                    return Reading([])
            head, entry_hash, items = _parts(file, data)
        except DevtwinError as error:
            unfetched = isinstance(error, UnfetchedError)
            return Reading([], error.message, unfetched, unfetched)
        events, problem, waits, unfetched = [], None, False, False
        for position, item in enumerate(items):
            try:
                event = self._event(item)
            except DevtwinError as error:
                problem = problem or f"event {position + 1}: {error.message}"
                waits |= isinstance(error, AbsentError)
                unfetched |= isinstance(error, UnfetchedError)
            else:
                place = (head.clock, entry_hash, position)
                events.append(LoggedEvent(*place, head.actor, head.time, head.via, event))
        return Reading(events, problem, waits, unfetched, head.scope)

    def latest_first(self, file: File) -> Iterator[LoggedEvent]:
        """An entry's sound events from its last, each decoded only when it is asked for."""
        try:
            head, entry_hash, items = _parts(file, self._data(file))
        except DevtwinError:
            return
        for position in reversed(range(len(items))):
            try:
                event = self._event(items[position])
            except DevtwinError:
                continue
            place = (head.clock, entry_hash, position)
            yield LoggedEvent(*place, head.actor, head.time, head.via, event)

    def _event(self, item: object) -> Event:
        event = codec.decode_event(item)
        if isinstance(event, RecordAdd | RecordRevalidate):
            self.content(event.hash)
        return event

    def _data(self, file: File) -> Any:
        if layout.entry_name(file.path.removeprefix(layout.PRIVATE)) is None:
            raise invalid("its name is not a clock and a hash")
        if (stored := self._log.read(file)) is None:
            raise UnfetchedError(file.path)
        if not stored:
            raise limits.too_large("it is empty, or over 8 MiB")
        if not layout.is_genuine(file.path, stored):
            raise invalid("its content is not what its name says")
        return parse_stored(stored)

    def content(self, record_hash: str) -> RecordContent:
        if record_hash not in self._contents:
            data = parse_stored(self._genuine(layout.record_path(record_hash)))
            self._contents[record_hash] = codec.decode_stored(data, RecordContent)
        return self._contents[record_hash]

    def _genuine(self, path: str) -> bytes:
        find, tips = self._log.find, self._tips
        copies = list(map(self._log.read, find(tips, path) or find(tips, layout.PRIVATE + path)))
        for data in copies:
            if data and layout.is_genuine(path, data):
                return data
        raise UnfetchedError(path) if None in copies else AbsentError(path)


def _parts(file: File, data: Any) -> tuple[EntryHead, str, list[Any]]:
    name = layout.entry_name(file.path.removeprefix(layout.PRIVATE))
    assert name
    head = codec.decode_stored(data, EntryHead)
    if head.clock != name[0]:
        raise invalid("its clock is not the one in its name")
    if not isinstance(data.get("events"), list):
        raise invalid("it has no list of events")
    if len(data["events"]) > MOST_EVENTS:
        raise limits.too_large(f"it has over {MOST_EVENTS:,} events")
    suffix = PRIVATE_ENTRY if layout.is_private(file.path) else ""
    return head, (head.was or "") + name[1] + suffix, data["events"]


def parse_stored(data: bytes) -> Any:
    """JSON that every clone reads alike, and that a later write can quote."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise invalid("it is not UTF-8") from None
    if _is_too_deep(data):
        raise invalid(f"it is not JSON, or is nested more than {MOST_NESTING} deep")
    parsed = codec.parse(text)
    if _ESCAPED_SURROGATE.search(data):
        codec.serialise(parsed)  # This refuses half of a pair.
    return parsed


def _is_too_deep(data: bytes) -> bool:
    """The parser's own limit depends on the caller's stack, and so would what is read."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = unescaped.translate(_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(structure.split(b'"')[::2])
    depth = 0
    while brackets and depth < MOST_NESTING:
        brackets, depth = brackets.replace(b"[]", b""), depth + 1
    return bool(brackets)
