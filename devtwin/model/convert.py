"""Typed values to stored JSON and back, driven by their annotations.

A model is an object with camelCase keys, without the fields that have their default. A named tuple
is a list, for what is kept by the thousand.
"""

import json
import types
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cache
from itertools import repeat
from typing import Any, get_args, get_origin

from attrs import NOTHING, fields, has

from devtwin.model.errors import invalid
from devtwin.model.plain import camel

Load = Callable[[Any], Any]

_JSON_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
_variants: dict[type, Mapping[str, type]] = {}


def register_variants(base: type, kinds: Mapping[str, type]) -> None:
    """Values of `base` are stored with a `type` field that names their class."""
    _variants[base] = kinds


def stored_fields(model: Any) -> dict[str, Any]:
    """For a JSON encoder, which knows every other kind of value."""
    head, layout = _layout(model.__class__)
    data, values = head.copy(), vars(model)
    for name, key, default in layout:
        if (value := values[name]) is not default and value != default:
            data[key] = value
    return data


@cache
def _layout(kind: Any) -> tuple[dict[str, Any], list[tuple[str, str, Any]]]:
    head = {"type": kind.type} if issubclass(kind, tuple(_variants)) else {}
    if not has(kind):
        raise invalid(f"a {kind.__name__} cannot be stored")
    return head, [(field.name, camel(field.name), field.default) for field in fields(kind)]


dumps = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":"), default=stored_fields
).encode


def _same(value: Any) -> Any:
    return value


def loader(kind: Any, checked: bool = False) -> Load:
    """Makes a value of that type from parsed JSON.

    `checked` is for data from outside: nothing is coerced, and each model applies its own rules.
    Without it, the data is taken for what `dumps` gave, or for the value itself.
    """
    return _loader(kind, checked)


@cache
def _loader(kind: Any, checked: bool) -> Load:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        load = loader(arguments[0], checked)
        return load if load is _same else lambda data: None if data is None else load(data)
    if origin is dict and not checked:
        load = loader(arguments[1])
        return load if load is _same else lambda data: {k: load(v) for k, v in data.items()}
    if origin:
        return _checked_tuple(*arguments) if checked else _items(origin, loader(arguments[0]))
    if kind in _variants:
        return _variant(_variants[kind], checked)
    if has(kind):
        return _model(kind, checked)
    if issubclass(kind, Enum):
        return _word(kind) if checked else {word.value: word for word in kind}.__getitem__
    if checked:
        return lambda data: expect(data, kind)
    return _row(kind) if issubclass(kind, tuple) else _same


def expect(data: Any, kind: type) -> Any:
    if type(data) is kind:
        return data
    found = "null" if data is None else _JSON_NAMES.get(type(data), "something else")
    raise invalid(f"expected {_JSON_NAMES.get(kind, 'an object')}, not {found}")


def _items(origin: type, load: Load) -> Load:
    """A Sequence of plain values stays whatever JSON made it."""
    if load is _same:
        return tuple if origin is tuple else _same
    return lambda data: tuple(map(load, data)) if data else ()


def _checked_tuple(item: Any, second: Any) -> Load:
    load_item = loader(item, True)

    def load(data: Any) -> tuple[Any, ...]:
        if len(expect(data, list)) != 2 and second is not ...:
            raise invalid("expected a pair")
        return tuple(map(load_item, data))

    return load


def _word(kind: Any) -> Load:
    words = {word.value: word for word in kind}

    def load(data: Any) -> Any:
        if expect(data, str) not in words:
            raise invalid(f"{data[:60]!r} is not a valid {kind.noun()}")
        return words[data]

    return load


def _variant(kinds: Mapping[str, type], checked: bool) -> Load:
    def load(data: Any) -> Any:
        name = data.get("type") if type(data) is dict else None
        if type(name) is not str or name not in kinds:
            raise invalid(f"unknown type of event {str(name)[:40]!r}, perhaps from a newer devtwin")
        return _loader(kinds[name], checked)(data)

    return load


def _model(kind: Any, checked: bool) -> Load:
    """Fields from a later version are passed over."""
    every = fields(kind)
    steps = {camel(f.name): (f.name, _scalar(f.type), loader(f.type, checked)) for f in every}
    defaults = {field.name: field.default for field in every}
    required = {camel(field.name) for field in every if field.default is NOTHING}
    rules = getattr(kind, "check_stored", None) or getattr(kind, "__attrs_post_init__", None)
    check = rules if checked else None

    def load(data: Any) -> Any:
        if type(data) is not dict:
            return expect(data, dict) if checked else data
        values = defaults.copy()
        for key, value in data.items():
            if key in steps:
                name, scalar, step = steps[key]
                values[name] = value if type(value) is scalar else step(value)
        if checked and not data.keys() >= required:
            raise invalid(f"the field {min(required - data.keys())!r} is missing")
        # The constructor takes several times as long.
        object.__setattr__(model := object.__new__(kind), "__dict__", values)
        if check:
            check(model)
        return model

    return load


def _scalar(kind: Any) -> type | None:
    """The type of value that a field takes as it is."""
    first = get_args(kind)[0] if isinstance(kind, types.UnionType) else kind
    return first if first in (str, int, bool) else None


@cache
def _columns_to_load(kind: Any) -> list[tuple[int, Load]]:
    loads = enumerate(map(loader, kind.__annotations__.values()))
    return [(place, load) for place, load in loads if load is not _same]


def _row(kind: Any) -> Load:
    loads = _columns_to_load(kind)

    def load(data: Any) -> Any:
        if type(data) is kind:
            return data
        values = list(data)
        for place, step in loads:
            values[place] = step(values[place])
        return tuple.__new__(kind, values)

    return load


def load_all(kind: Any, values: Iterable[Any]) -> list[Any]:
    """As `loader` would. Named tuples go by column, so that no Python code runs for each."""
    if get_origin(kind) or not issubclass(kind, tuple):
        return list(map(loader(kind), values))
    columns: list[Any] = list(zip(*values, strict=True))
    for place, load in _columns_to_load(kind) if columns else ():
        columns[place] = map(load, columns[place])
    return list(map(tuple.__new__, repeat(kind), zip(*columns, strict=True)))
