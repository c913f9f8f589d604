"""JSON to models and back.

What comes from outside is decoded strictly, by cattrs. Loading that adds a fifth to the time of a
command, so the few entries that most commands read are first tried without it.
"""

import json
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

import attrs

from devtwin.model.convert import converter
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import EVENT_TYPES, Event

T = TypeVar("T")

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
# Past this many values, cattrs is quicker by enough to pay for loading it.
_FEW = 300
_decoded = count()


def parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise invalid("the JSON is nested too deeply") from None
    except ValueError as error:
        raise invalid(f"not valid JSON: {error}") from None


def serialise(data: object) -> bytes:
    try:
        return _ENCODER.encode(data).encode()
    except UnicodeEncodeError:
        raise invalid("the text is not valid UTF-8; convert it and try again") from None


def encode(model: object) -> dict[str, Any]:
    """A model as JSON data, without the fields that have their default."""
    data: dict[str, Any] = converter(Event if isinstance(model, Event) else type(model)).dump(model)
    return data


def decode_stored(data: object, kind: type[T]) -> T:
    """Stored data may have fields from a later version; those are passed over."""
    if next(_decoded) < _FEW and (sound := decode_if_as_written(data, kind)) is not None:
        return sound
    from devtwin.model.strict import structure

    model: T = structure(data, kind, typed=False)
    return model


def decode_if_as_written(data: Any, kind: type[T]) -> T | None:
    """Encoding checks every type, so data is sound if its model encodes to the same again."""
    with suppress(DevtwinError, LookupError, TypeError, ValueError, AttributeError):
        model: T = converter(kind).load(data)
        again = converter(kind).dump(model)
        # An event's type and an entry's events stand beside the fields, and are read apart.
        if data.keys() - again.keys() <= {"type", "events"} and data | again == data:
            _check(model)
            return model
    return None


def _check(value: object) -> None:
    """Loading skips constructors, which refuse a missing field or an unsound value."""
    if value is attrs.NOTHING:
        raise invalid("a field is missing")
    if attrs.has(kind := type(value)):
        _check([getattr(value, field.name) for field in attrs.fields(kind)])
        if check := getattr(value, "__attrs_post_init__", None):
            check()
    elif isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            _check(each)


def decode_event(data: object) -> Event:
    name = data.get("type") if isinstance(data, dict) else None
    if not isinstance(name, str) or name not in EVENT_TYPES:
        raise invalid(f"unknown type of event {str(name)[:40]!r}, perhaps from a newer devtwin")
    return decode_stored(data, EVENT_TYPES[name])


def decode_typed(data: object, kind: Any) -> Any:
    """What a person typed: an unknown field is a mistake, and an error names the field."""
    from devtwin.model.strict import structure

    return structure(data, kind, typed=True)
