"""A write in the making: the events that will be one commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from devtwin.model import codec, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.events import Event, LoggedEvent, RecordContent, TaskClaim, TaskRelease
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.fold import Fold
from devtwin.store.log import Log
from devtwin.store.reader import EntryHead, Reader, Written
from devtwin.store.state import State

_ENTRY_BYTES = 1024 * 1024


class Draft:
    def __init__(self, log: Log, base: State, actor: str, time: str, via: str | None) -> None:
        refuse_credentials(actor)
        self.base = base
        self._head = EntryHead(clock=base.clock + 1, actor=actor, time=time, via=via)
        self._reader = Reader(log, base.tips)
        self._events: list[tuple[Event, bytes]] = []
        self._files: dict[str, bytes] = {}
        self._contents: dict[str, RecordContent] = {}
        self._start_folding()

    def _start_folding(self) -> None:
        self._state = State(self.base.checkpoint.fork())
        self._fold = Fold(self._state, self._content)
        self._folded = 0

    @contextmanager
    def savepoint(self, *, keep: bool) -> Iterator[None]:
        """Takes back what the block added if it raises, or is not to be kept."""
        events, files, kept = len(self._events), len(self._files), False
        try:
            yield
            kept = keep
        finally:
            if not kept:
                del self._events[events:]
                self._files = dict(islice(self._files.items(), files))
                self._start_folding()

    def add(self, *events: Event, contents: tuple[RecordContent, ...] = ()) -> None:
        """Add events and the record contents that they name: all of them or, on an error, none."""
        encoded = [(event, _checked(event)) for event in events]
        blobs = [(content, _checked(content) + b"\n") for content in contents]
        self._events += encoded
        for content, data in blobs:
            self._contents[digest := sha256(data)] = content
            self._files[layout.record_path(digest)] = data

    def add_file(self, path: str, data: bytes) -> None:
        """Add a file of another log as it is."""
        self._files[path] = data

    def _content(self, record_hash: str) -> RecordContent:
        return self._contents.get(record_hash) or self._reader.content(record_hash)

    @property
    def state(self) -> State:
        """The board as it will be, so that later steps of a batch see earlier ones."""
        if self._folded < len(self._events):
            head = self._head
            self._fold.apply(
                LoggedEvent(head.clock, "", position, head.actor, head.time, head.via, event)
                for position, (event, _) in enumerate(self._events[self._folded :], self._folded)
            )
            self._folded = len(self._events)
            self._state = State(self._state.checkpoint)
        return self._state

    @property
    def events(self) -> list[Event]:
        return [event for event, _ in self._events]

    @property
    def summary(self) -> str:
        return self._head.via or ", ".join(sorted({event.type for event, _ in self._events}))

    def files(self) -> tuple[dict[str, bytes], Written]:
        """The files of this write, and what a reader would make of them."""
        files, entries, head = dict(self._files), {}, self._head
        for clock, chunk in enumerate(self._chunks(), head.clock):
            start = codec.serialise({**codec.encode(head), "clock": clock})[:-1]
            data = b'%s,"events":[%s]}\n' % (start, b",".join(each for _, each in chunk))
            files[path := layout.entry_path(clock, data)] = data
            name = layout.entry_name(path)
            assert name
            entries[path] = [
                LoggedEvent(*name, position, head.actor, head.time, head.via, event)
                for position, (event, _) in enumerate(chunk)
            ]
        if files and self.base.format_version < layout.FORMAT_VERSION:
            files[layout.FORMAT_PATH] = layout.FORMAT_FILE
        return files, Written(entries, self._contents)

    def _chunks(self) -> Iterator[list[tuple[Event, bytes]]]:
        start = size = 0
        for end, (_, data) in enumerate(self._events):
            if end > start and size + len(data) > _ENTRY_BYTES:
                yield self._events[start:end]
                start, size = end, 0
            size += len(data)
        if self._events:
            yield self._events[start:]


def content_hash(content: RecordContent) -> str:
    return sha256(codec.serialise(codec.encode(content)) + b"\n")


def _checked(model: Event | RecordContent) -> bytes:
    encoded = codec.encode(model)
    # These hold only names that the log already has, and one of those must not block them.
    if not isinstance(model, TaskClaim | TaskRelease):
        refuse_credentials("\n".join(texts_in(encoded)))
    data = codec.serialise(encoded)
    if len(data) > limits.BLOB_BYTES // 2:
        raise limits.too_large("the item is over 4 MiB as JSON; split it")
    return data


def texts_in(data: Any) -> Iterator[str]:
    for value in data.values() if isinstance(data, dict) else data:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from texts_in(value)
