"""Typed values to stored JSON and back, driven by their annotations.

Loading trusts its input, which is what this module dumped and a checksum has vouched for since.
Anything else goes through `strict`, whose cattrs would add a fifth to the time of a command.
"""

import json
import types
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import partial
from itertools import repeat
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar, cast, get_args, get_origin

import attrs

from devtwin.model.errors import invalid
from devtwin.model.plain import camel

Step = Callable[[Any], Any]
T = TypeVar("T")

_pack = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_unpack = json.JSONDecoder().raw_decode


def _same(value: Any) -> Any:
    return value


class Converter(NamedTuple):
    #: Refuses a value of another type, which no other clone would read.
    dump: Step
    load: Step = _same
    #: Whether `json` can write the value as it is.
    is_native: bool = True
    #: A quicker way to load a long list of values, if there is one.
    load_many: Callable[[Iterable[Any]], Iterable[Any]] | None = None


_converters: dict[object, Converter] = {}


def register_variants(base: type, kinds: Mapping[str, type]) -> None:
    """Values of `base` are stored with a `type` field that names their class."""
    _converters[base] = Converter(
        lambda value: {"type": value.type, **converter(type(value)).dump(value)},
        lambda data: converter(kinds[data["type"]]).load(data),
        is_native=False,
    )


def packed(kind: type[T]) -> type[T]:
    """The same type, kept as one text, which costs little in time or memory until it is loaded."""
    return cast(type[T], Annotated[kind, "packed"])


def converter(kind: Any) -> Converter:
    return _converters.get(kind) or _converters.setdefault(kind, _build(kind))


def _build(kind: Any) -> Converter:
    if (origin := get_origin(kind)) is Annotated:
        dump, load, _, _ = converter(get_args(kind)[0])
        return Converter(lambda v: _pack(dump(v)), lambda text: load(_unpack(text)[0]), False)
    if origin:
        return _generic(origin, get_args(kind))
    if attrs.has(kind):
        return _model(kind)
    if issubclass(kind, tuple):
        return _row(kind)
    if issubclass(kind, Enum):
        members = {member.value: member for member in kind}
        return Converter(lambda v: members.get(v) or _refuse(v, kind), members.__getitem__)
    if kind is str:
        return Converter(lambda value: value if isinstance(value, str) else _refuse(value, kind))
    return Converter(lambda value: value if type(value) is kind else _refuse(value, kind))


def _refuse(value: object, kind: type) -> NoReturn:
    raise invalid(f"{value!r:.40} is not a {kind.__name__}")


def _generic(origin: Any, arguments: tuple[Any, ...]) -> Converter:
    """An optional value, a dict, a tuple, or a Sequence, which stays whatever JSON made it."""
    dump, load, is_native, _ = converter(arguments[-1] if origin is dict else arguments[0])
    if origin is types.UnionType:
        return Converter(
            lambda value: None if value is None else dump(value),
            load if load is _same else lambda data: None if data is None else load(data),
            is_native,
        )
    if origin is dict:
        return Converter(
            lambda values: {key: dump(value) for key, value in values.items()},
            load if load is _same else lambda data: {k: load(v) for k, v in data.items()},
            is_native,
        )

    is_any_length = origin is not tuple or arguments[-1] is ...

    def dump_items(values: Any) -> list[Any]:
        fits = isinstance(values, origin) and (is_any_length or len(values) == len(arguments))
        return list(map(dump, values)) if fits else _refuse(values, origin)

    if load is _same:
        return Converter(dump_items, tuple if origin is tuple else _same, is_native)
    return Converter(dump_items, lambda data: tuple(map(load, data)) if data else (), is_native)


def _model(kind: Any) -> Converter:
    """An object with camelCase keys, without the fields that have their default."""
    fields = [(f.name, camel(f.name), f.default, converter(f.type)) for f in attrs.fields(kind)]

    def dump(model: Any) -> dict[str, Any]:
        return {
            key: field.dump(value)
            for name, key, default, field in fields
            if (value := getattr(model, name)) != default
        }

    loads = {key: (name, field.load) for name, key, _, field in fields}
    defaults = {name: default for name, _, default, _ in fields}
    needs_constructor = "__slots__" in vars(kind) or any(
        hasattr(default, "factory") for default in defaults.values()
    )

    def load(data: dict[str, Any]) -> Any:
        values = {} if needs_constructor else defaults.copy()
        for key, value in data.items():
            if key in loads:
                name, step = loads[key]
                values[name] = value if step is _same else step(value)
        if needs_constructor:
            return kind(**values)
        # The constructor would only check again what was checked before it was stored.
        object.__setattr__(model := object.__new__(kind), "__dict__", values)
        return model

    return Converter(dump, load, is_native=False)


def _row(kind: Any) -> Converter:
    """A named tuple as a list, for what is kept by the thousand."""
    fields = [converter(each) for each in kind.__annotations__.values()]
    loads = [(place, field.load) for place, field in enumerate(fields) if field.load is not _same]

    def dump(row: Any) -> list[Any]:
        return [field.dump(value) for field, value in zip(fields, row, strict=True)]

    def load(data: Any) -> Any:
        values = list(data)
        for place, step in loads:
            values[place] = step(values[place])
        return tuple.__new__(kind, values)

    def load_many(rows: Iterable[Any]) -> Iterable[Any]:
        # By column, so that no Python code runs for each row.
        columns: list[Any] = list(zip(*rows, strict=True))
        for place, step in loads if columns else ():
            columns[place] = map(step, columns[place])
        return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))

    is_native = all(field.is_native for field in fields)
    load_one = load if loads else partial(tuple.__new__, kind)
    return Converter(_same if is_native else dump, load_one, is_native, load_many)
