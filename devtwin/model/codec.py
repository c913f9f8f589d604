"""JSON to models and back.

What comes from outside is decoded strictly, by cattrs. That is loaded only then, as it would add a
fifth to the time of a write.
"""

import json
import types
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

import attrs

from devtwin.model.errors import invalid
from devtwin.model.events import EVENT_TYPES, Event
from devtwin.model.plain import camel

T = TypeVar("T")

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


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
    data = {"type": model.type} if isinstance(model, Event) else {}
    kind: type = type(model)
    for name, key, default, as_data in _fields(kind):
        if (value := getattr(model, name)) != default:
            data[key] = as_data(value)
    return data


@cache
def _fields(kind: Any) -> list[tuple[str, str, object, Callable[[Any], Any]]]:
    return [(f.name, camel(f.name), f.default, _encoder(f.type)) for f in attrs.fields(kind)]


def _encoder(kind: Any) -> Callable[[Any], Any]:
    """It refuses a value of another type, which no other clone would read."""
    if attrs.has(kind):
        return encode
    origin, inner = get_origin(kind), [each for each in get_args(kind) if each is not ...]
    if origin is None:
        return lambda value: value if type(value) is kind else _refuse(value, kind)
    item = _encoder(inner[-1] if origin is dict else inner[0])
    if origin is types.UnionType:
        return lambda value: None if value is None else item(value)
    if origin is dict:
        return lambda values: {key: item(value) for key, value in values.items()}
    return lambda values: (
        list(map(item, values)) if type(values) is tuple else _refuse(values, kind)
    )


def _refuse(value: object, kind: Any) -> Any:
    raise invalid(f"{value!r:.40} is not a {kind.__name__}")


def own_event(data: dict[str, Any]) -> Event:
    """An event that this code encoded, and that a checksum has vouched for since."""
    kind: Any = EVENT_TYPES[data["type"]]
    given = ((name, data[key]) for name, key, _, _ in _fields(kind) if key in data)
    event: Event = kind(**{name: tuple(v) if type(v) is list else v for name, v in given})
    return event


def decode_stored(data: object, kind: type[T]) -> T:
    """Stored data may have fields from a later version; those are passed over."""
    from devtwin.model.strict import structure

    model: T = structure(data, kind, typed=False)
    return model


def decode_event(data: object) -> Event:
    name = data.get("type") if isinstance(data, dict) else None
    if not isinstance(name, str) or name not in EVENT_TYPES:
        raise invalid(f"unknown type of event {str(name)[:40]!r}, perhaps from a newer devtwin")
    return decode_stored(data, EVENT_TYPES[name])


def decode_typed(data: object, kind: Any) -> Any:
    """What a person typed: an unknown field is a mistake, and an error names the field."""
    from devtwin.model.strict import structure

    return structure(data, kind, typed=True)
