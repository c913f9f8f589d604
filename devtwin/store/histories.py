"""The events of each task and record, in order. They are kept as text, one to a line."""

import json
from collections.abc import Iterable
from json.encoder import encode_basestring as quoted

from devtwin.model.convert import dumps, loader
from devtwin.model.events import Event, LoggedEvent
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import Table

_parse_from = json.JSONDecoder().raw_decode
_load_event = loader(Event)


class Histories:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._texts = Table(checkpoint, "history", 1024, str)

    def __contains__(self, item_id: str) -> bool:
        return item_id in self._texts

    def get(self, item_id: str) -> list[LoggedEvent]:
        text = self._texts.get(item_id)
        return list(map(_logged, text.split("\n"))) if text else []

    def set(self, item_id: str, events: Iterable[LoggedEvent]) -> None:
        self._texts.set(item_id, "\n".join(map(_line, events)))

    def extend(self, item_id: str, events: Iterable[LoggedEvent]) -> None:
        self._texts.set(item_id, "\n".join([self._texts.get(item_id) or "", *map(_line, events)]))


def _line(logged: LoggedEvent) -> str:
    clock, entry, position, actor, time, via, event, text = logged
    via = "null" if via is None else quoted(via)
    return f'[{clock},"{entry}",{position},{quoted(actor)},"{time}",{via}]{text or dumps(event)}'


def _logged(line: str) -> LoggedEvent:
    head, end = _parse_from(line)
    return LoggedEvent._make((*head, _load_event(_parse_from(line, end)[0]), line[end:]))
