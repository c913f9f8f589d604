"""A write in the making: the events that will be one commit."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from devtwin.model import codec, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import invalid
from devtwin.model.events import (
    Event,
    LoggedEvent,
    RecordAdd,
    RecordContent,
    RecordRevalidate,
    RecordTrack,
    TaskClaim,
    TaskRelease,
)
from devtwin.model.ids import salt, sha256, short
from devtwin.model.position import PRIVATE_ENTRY
from devtwin.model.remedy import Remedy
from devtwin.store import layout
from devtwin.store.fold import Fold
from devtwin.store.log import FROM_GIT, Log
from devtwin.store.reader import EVENTS_END, EVENTS_START, EntryHead, Reader, Reading
from devtwin.store.record_fold import most_uses
from devtwin.store.state import State

Stored = TypeVar("Stored", Event, RecordContent)
_ENTRY_BYTES = 1024 * 1024


class _Added(NamedTuple):
    event: Event
    data: bytes
    private: bool


class Draft:
    def __init__(
        self,
        log: Log,
        base: State,
        actor: str,
        time: str,
        via: str | None,
        scope: str | None = None,
    ) -> None:
        refuse_credentials(actor)
        self._log, self.base, self.actor = log, base, actor
        self._head = EntryHead(clock=base.clock + 1, actor=actor, time=time, via=via, scope=scope)
        #: It knows what the draft adds, and so need not read that back.
        self.reader = Reader(log, base.tips)
        self.events: list[Event] = []
        self._added: list[_Added] = []
        self._private = set(base.private_ids)
        self._private_clock = max(base.clock, base.private_clock) + 1
        self._files: dict[str, bytes] = {}
        self._start_folding()

    def _start_folding(self) -> None:
        self._state = State(self.base.checkpoint.fork())
        self._fold = Fold(self._state, self.reader.content)
        self._folded = 0

    @contextmanager
    def savepoint(self, *, keep: bool) -> Iterator[None]:
        """Takes back what the block added if it raises, or is not to be kept."""
        events, files, kept = len(self._added), len(self._files), False
        private = set(self._private)
        try:
            yield
            kept = keep
        finally:
            if not kept:
                del self.events[events:], self._added[events:]
                self._private = private
                self._files = dict(islice(self._files.items(), files))
                self._start_folding()

    def add(
        self, *events: Event, contents: tuple[RecordContent, ...] = (), private: bool = False
    ) -> None:
        """Add events and the record contents that they name: all of them or, on an error, none.

        With `private` they stay in this clone, as do all later events of the same record.
        """
        added = [_Added(*_checked(each), private or each.id in self._private) for each in events]
        blobs = {}
        for content, text in map(_checked, contents):
            name = sha256(data := text + b"\n")
            naming = [each for each in added if name.encode() in each.data] or added
            for is_private in {each.private for each in naming} or {private}:
                blobs[(layout.PRIVATE if is_private else "") + layout.record_path(name)] = data
            self.reader.contents[name] = content
        if any(map(self.was_purged, blobs)):
            raise invalid("exactly this text was purged from the board, and cannot be added again")
        for data in (each.data for each in added if not each.private):
            self._refuse_naming_private(data)
        for data in (data for path, data in blobs.items() if not layout.is_private(path)):
            self._refuse_naming_private(data)
        self._private.update(each.event.id for each in added if each.private)
        self.events += (each.event for each in added)
        self._added += added
        self._files |= blobs

    def _refuse_naming_private(self, data: bytes) -> None:
        named = re.findall(rb"rec_[0-9a-f]{24}", data) if self._private else ()
        for name in map(bytes.decode, named):
            if name in self._private:
                raise invalid(
                    f"{short(name)} is private, and this write would reveal it to everyone; "
                    "leave it out, or share it first",
                    remedy=Remedy("record share", record=short(name)),
                )

    def stop_keeping_private(self, record_id: str) -> None:
        self._private.discard(record_id)

    def was_purged(self, path: str) -> bool:
        return path in self.base.erased or self._aliases.get(path, path) in self.base.erased

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """The fold is the same in every clone, and so knows a withheld file only by its alias."""
        return self._log.aliases()

    def add_file(self, path: str, data: bytes) -> None:
        """Add a file of another log as it is, unless it was purged."""
        if not self.was_purged(path):
            self._files[path] = data

    @property
    def state(self) -> State:
        """The board as it will be, so that later steps of a batch see earlier ones."""
        if self._folded < len(self._added):
            self._fold.apply(
                self._logged(
                    self._private_clock if each.private else self._head.clock, "", position, each
                )
                for position, each in enumerate(self._added[self._folded :], self._folded)
            )
            self._folded = len(self._added)
            self._state = State(self._state.checkpoint)
        return self._state

    def _logged(self, clock: int, entry: str, position: int, added: _Added) -> LoggedEvent:
        head, entry = self._head, entry + PRIVATE_ENTRY if added.private else entry
        write = head.actor, head.time, head.via
        return LoggedEvent(clock, entry, position, *write, added.event, added.data.decode())

    @property
    def summary(self) -> str:
        shared = {each.event.type for each in self._added if not each.private}
        return self._head.via or ", ".join(sorted(shared))

    @property
    def is_news_to_its_writer(self) -> bool:
        """Whether it notes what git did, which its writer has not been told either."""
        return self._head.via == FROM_GIT or any(type(e) is RecordTrack for e in self.events)

    def _refuse_overuse(self) -> None:
        named = Counter(e.hash for e in self.events if isinstance(e, RecordAdd | RecordRevalidate))
        for name, count in named.items():
            most = most_uses(self.reader.content(name))
            if most and count + len(self.base.uses[name]) > most:
                raise limits.too_large(
                    f"the board takes {most:,} exact copies of a record this large"
                )

    def files(self) -> dict[str, bytes]:
        files, head = dict(self._files), self._head
        self._refuse_overuse()
        by_record: dict[str, list[_Added]] = {}
        for each in self._added:
            by_record.setdefault(each.event.id if each.private else "", []).append(each)
        # A private record has entries of its own, so that sharing it can take them away whole.
        for record, events in by_record.items():
            prefix, first = (layout.PRIVATE, self._private_clock) if record else ("", head.clock)
            for clock, chunk in enumerate(_chunks(events), first):
                start = codec.serialise({**codec.encode(head), "clock": clock, "salt": salt()})[:-1]
                listed = b",".join(each.data for each in chunk)
                data = start + EVENTS_START.encode() + listed + EVENTS_END.encode()
                name = layout.entry_name(path := layout.entry_path(clock, data))
                assert name
                files[prefix + path] = data
                logged = [self._logged(*name, *each) for each in enumerate(chunk)]
                self.reader.entries[prefix + path] = Reading(logged, scope=head.scope)
        is_shared = not all(map(layout.is_private, files))
        if is_shared and self.base.format_version < layout.FORMAT_VERSION:
            files[layout.FORMAT_PATH] = layout.FORMAT_FILE
        return files


def _chunks(events: list[_Added]) -> Iterator[list[_Added]]:
    start = size = 0
    for end, each in enumerate(events):
        if end > start and size + len(each.data) > _ENTRY_BYTES:
            yield events[start:end]
            start, size = end, 0
        size += len(each.data)
    yield events[start:]


def content_hash(content: RecordContent) -> str:
    return sha256(codec.serialise(content) + b"\n")


def _checked(model: Stored) -> tuple[Stored, bytes]:
    """The model as other clones will read it, and its JSON. A caller may have passed any type."""
    stored = codec.parse(data := codec.serialise(model))
    # These hold only names that the log already has, and one of those must not block them.
    if not isinstance(model, TaskClaim | TaskRelease):
        refuse_credentials("\n".join(texts_in(stored)))
    if len(data) > limits.BLOB_BYTES // 2:
        raise limits.too_large("the item is over 4 MiB as JSON; split it")
    return codec.decode_stored(stored, type(model)), data


def texts_in(data: Any) -> Iterator[str]:
    for value in data.values() if isinstance(data, dict) else data:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from texts_in(value)
