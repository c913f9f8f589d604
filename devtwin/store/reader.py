"""Turns the log's files into events. Whatever a file holds, reading it does not fail."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from devtwin.model import codec, limits
from devtwin.model.checks import require
from devtwin.model.convert import dumps
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import LoggedEvent, RecordAdd, RecordContent, RecordRevalidate
from devtwin.model.position import PRIVATE_ENTRY
from devtwin.model.remedy import Remedy
from devtwin.model.times import check_stamp
from devtwin.model.values import frozen
from devtwin.store import layout
from devtwin.store.log import FROM_GIT, File, Log, Tips

MOST_EVENTS = 50_000
MOST_NESTING = 32
#: What stands between the head of an entry that devtwin wrote and its first event, and at its end.
EVENTS_START, EVENTS_END = ',"events":[', "]}\n"

_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_parse_from = json.JSONDecoder().raw_decode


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


class Reader:
    def __init__(self, log: Log, tips: Tips, at_hand: Iterable[File] = ()) -> None:
        """`at_hand` are files of the log, which need not be looked for again."""
        self._log, self.tips = log, tips
        self._at_hand = {file.path: file for file in at_hand}
        #: What has been read so far by path and by hash, and what this process has just written.
        self.entries: dict[str, Reading] = {}
        self.contents: dict[str, RecordContent] = {}

    def entry(self, file: File, but_by: str | None = None) -> Reading:
        """An entry's events; none if all of it was the doing of `but_by`."""
        if file.path in self.entries:
            return self.entries.pop(file.path)
        try:
            head, name, items = self._parts(file)
        except DevtwinError as error:
            unfetched = isinstance(error, UnfetchedError)
            return Reading([], error.message, unfetched, unfetched)
        if head.actor == but_by and head.via != FROM_GIT:
            if not any("record.track" in text for _, text in items):
                return Reading([])
        events, problem, waits, unfetched = [], None, False, False
        for position, (data, text) in enumerate(items):
            try:
                events.append(self._logged(head, name, position, data, text))
            except DevtwinError as error:
                problem = problem or f"event {position + 1}: {error.message}"
                waits |= isinstance(error, AbsentError)
                unfetched |= isinstance(error, UnfetchedError)
        return Reading(events, problem, waits, unfetched, head.scope)

    def latest_first(self, file: File) -> Iterator[LoggedEvent]:
        """An entry's sound events from its last, each decoded only when it is asked for."""
        with suppress(DevtwinError):
            head, name, items = self._parts(file)
            for position in reversed(range(len(items))):
                with suppress(DevtwinError):
                    yield self._logged(head, name, position, *items[position])

    def _logged(
        self, head: EntryHead, name: str, position: int, data: object, text: str
    ) -> LoggedEvent:
        event = codec.decode_event(data)
        if type(event) is RecordAdd or type(event) is RecordRevalidate:
            self.content(event.hash)
        return LoggedEvent(head.clock, name, position, head.actor, head.time, head.via, event, text)

    def _parts(self, file: File) -> tuple[EntryHead, str, list[tuple[Any, str]]]:
        """An entry's head, the name that sorts it, and each event as data and as text."""
        if (name := layout.entry_name(file.path.removeprefix(layout.PRIVATE))) is None:
            raise invalid("its name is not a clock and a hash")
        if (stored := self._log.read(file)) is None:
            raise UnfetchedError(file.path)
        if not stored:
            raise limits.too_large("it is empty, or over 8 MiB")
        if not layout.is_genuine(file.path, stored):
            raise invalid("its content is not what its name says")
        data, items = _split_entry(_vetted(stored))
        head = codec.decode_stored(data, EntryHead)
        if head.clock != name[0]:
            raise invalid("its clock is not the one in its name")
        if items is None:
            raise invalid("it has no list of events")
        if len(items) > MOST_EVENTS:
            raise limits.too_large(f"it has over {MOST_EVENTS:,} events")
        suffix = PRIVATE_ENTRY if layout.is_private(file.path) else ""
        return head, (head.was or "") + name[1] + suffix, items

    def content(self, record_hash: str) -> RecordContent:
        if record_hash not in self.contents:
            data = parse_stored(self._genuine(layout.record_path(record_hash)))
            self.contents[record_hash] = codec.decode_stored(data, RecordContent)
        return self.contents[record_hash]

    def _genuine(self, path: str) -> bytes:
        log, tips = self._log, self.tips
        if path in self._at_hand and (data := log.read(self._at_hand[path])):
            if layout.is_genuine(path, data):
                return data
        copies = list(map(log.read, log.find(tips, path) or log.find(tips, layout.PRIVATE + path)))
        for data in copies:
            if data and layout.is_genuine(path, data):
                return data
        raise UnfetchedError(path) if None in copies else AbsentError(path)


def _split_entry(text: str) -> tuple[Any, list[tuple[Any, str]] | None]:
    """Cutting an event's text out of its entry is far quicker than encoding the event again."""
    with suppress(ValueError):
        if text.endswith(EVENTS_END) and text.count("\n") == 1:
            at = text.index(EVENTS_START)
            head, items = json.loads(text[:at] + "}"), list[tuple[Any, str]]()
            end = at + len(EVENTS_START) - 1
            while not items or text[end] == ",":
                data, end = _parse_from(text, start := end + 1)
                items.append((data, text[start:end]))
            if head and end == len(text) - len(EVENTS_END):
                return head, items
    # Another program has laid it out in its own way.
    entry = codec.parse(text)
    events = entry.get("events") if isinstance(entry, dict) else None
    return entry, [(each, dumps(each)) for each in events] if isinstance(events, list) else None


def parse_stored(data: bytes) -> Any:
    return codec.parse(_vetted(data))


def _vetted(data: bytes) -> str:
    """Text that every clone parses alike, and that a later write can quote."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise invalid("it is not UTF-8") from None
    if data.count(b"[") + data.count(b"{") > MOST_NESTING and _is_too_deep(data):
        raise invalid(f"it is not JSON, or is nested more than {MOST_NESTING} deep")
    if b"\\u" in data and re.search(rb"\\u[dD][89a-fA-F]", data):
        codec.serialise(codec.parse(text))  # This refuses half of a surrogate pair.
    return text


def _is_too_deep(data: bytes) -> bool:
    """The parser's own limit depends on the caller's stack, and so would what is read."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
    structure = unescaped.translate(_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(structure.split(b'"')[::2])
    depth = 0
    while brackets and depth < MOST_NESTING:
        brackets, depth = brackets.replace(b"[]", b""), depth + 1
    return bool(brackets)
