"""JSON to models and back. Nothing is coerced: `"3"` is no number and `"abc"` no list."""

import json
import types
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

import attrs
from cattrs import BaseValidationError, Converter, transform_error
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import EVENT_TYPES, Event
from devtwin.model.plain import camel

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

_JSON_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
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
    data: dict[str, Any] = _converter(False).unstructure(model)
    return {"type": model.type, **data} if isinstance(model, Event) else data


def decode_stored(data: object, kind: type[T]) -> T:
    """Stored data may have fields from a later version; those are passed over."""
    try:
        return _converter(False).structure(data, kind)
    except KeyError as error:
        raise invalid(f"the field {error} is missing") from None
    except (TypeError, ValueError) as error:
        raise invalid(str(error)) from None


def decode_event(data: object) -> Event:
    name = data.get("type") if isinstance(data, dict) else None
    if not isinstance(name, str) or name not in EVENT_TYPES:
        raise invalid(f"unknown type of event {str(name)[:40]!r}, perhaps from a newer devtwin")
    return decode_stored(data, EVENT_TYPES[name])


def decode_typed(data: object, kind: Any) -> Any:
    """What a person typed: an unknown field is a mistake, and an error names the field."""
    try:
        return _converter(True).structure(data, kind)
    except BaseValidationError as error:
        raise invalid("; ".join(transform_error(error, format_exception=_describe))) from None
    except (TypeError, ValueError) as error:
        raise invalid(str(error)) from None


def _describe(error: BaseException, _: type | None) -> str:
    if isinstance(error, DevtwinError):
        return error.message
    return f"the field {error} is missing" if isinstance(error, KeyError) else str(error)


def _expect(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        found = "null" if value is None else _JSON_NAMES.get(type(value), "something else")
        raise TypeError(f"expected {_JSON_NAMES.get(kind, 'an object')}, not {found}")
    return value


def _is_generic(container: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is container


@cache
def _converter(typed: bool) -> Converter:
    converter = Converter(detailed_validation=typed)

    def renames(kind: Any) -> dict[str, Any]:
        return {f.name: override(rename=camel(f.name)) for f in attrs.fields(kind)}

    def model_hook(kind: Any) -> Hook:
        build = make_dict_structure_fn(
            kind, converter, _cattrs_forbid_extra_keys=typed, **renames(kind)
        )
        return lambda value, _: build(_expect(value, dict), kind)

    def tuple_hook(kind: Any) -> Hook:
        item, second = get_args(kind)
        build = converter.get_structure_hook(item)

        def hook(value: Any, _: Any) -> tuple[Any, ...]:
            if len(_expect(value, list)) != 2 and second is not ...:
                raise ValueError("expected a pair")
            return tuple([build(each, item) for each in value])

        return hook

    def dict_hook(kind: Any) -> Hook:
        item = get_args(kind)[1]
        build = converter.get_structure_hook(item)
        return lambda value, _: {k: build(v, item) for k, v in _expect(value, dict).items()}

    def optional_hook(kind: Any) -> Hook:
        present = get_args(kind)[0]
        build = converter.get_structure_hook(present)
        return lambda value, _: None if value is None else build(value, present)

    for scalar in (str, int, bool):
        converter.register_structure_hook(scalar, _expect)
    converter.register_structure_hook_factory(attrs.has, model_hook)
    converter.register_structure_hook_factory(_is_generic(tuple), tuple_hook)
    converter.register_structure_hook_factory(_is_generic(dict), dict_hook)
    converter.register_structure_hook_factory(
        lambda t: isinstance(t, types.UnionType), optional_hook
    )
    converter.register_unstructure_hook_factory(
        attrs.has,
        lambda kind: make_dict_unstructure_fn(
            kind, converter, _cattrs_omit_if_default=True, **renames(kind)
        ),
    )
    converter.register_unstructure_hook_func(
        _is_generic(tuple),
        lambda items: [converter.unstructure(item) for item in items],
    )
    return converter
