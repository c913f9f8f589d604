"""JSON from outside to models, and back. Nothing is coerced: `"3"` is no number."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from devtwin.model.convert import dumps, loader
from devtwin.model.errors import invalid
from devtwin.model.events import Event

T = TypeVar("T")


def parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise invalid("the JSON is nested too deeply") from None
    except ValueError as error:
        raise invalid(f"not valid JSON: {error}") from None


def serialise(value: object) -> bytes:
    try:
        return dumps(value).encode()
    except UnicodeEncodeError:
        raise invalid("the text is not valid UTF-8; convert it and try again") from None


def encode(model: object) -> dict[str, Any]:
    """A model as JSON data, without the fields that have their default."""
    data: dict[str, Any] = json.loads(dumps(model))
    return data


def decode_stored(data: object, kind: type[T]) -> T:
    model: T = loader(kind, True)(data)
    return model


decode_event: Callable[[object], Event] = loader(Event, True)


def decode_typed(data: object, kind: Any) -> Any:
    """What a person typed: an unknown field is a mistake, and an error names the field."""
    from devtwin.model.strict import structure

    return structure(data, kind)
