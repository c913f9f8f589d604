"""cattrs with no coercion: `"3"` is no number, and `"abc"` no list."""

import types
from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin

import attrs
from cattrs import BaseValidationError, Converter, transform_error
from cattrs.gen import make_dict_structure_fn, override

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.plain import camel
from devtwin.model.vocabulary import Word

Hook = Callable[[Any, Any], Any]

_JSON_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


def structure(data: object, kind: Any, *, typed: bool) -> Any:
    try:
        return _converter(typed).structure(data, kind)
    except BaseValidationError as error:
        raise invalid("; ".join(transform_error(error, format_exception=_describe))) from None
    except (KeyError, TypeError, ValueError) as error:
        raise invalid(_describe(error, None)) from None


def _describe(error: BaseException, _: type | None) -> str:
    if isinstance(error, DevtwinError):
        return error.message
    return f"the field {error} is missing" if isinstance(error, KeyError) else str(error)


def _expect(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        found = "null" if value is None else _JSON_NAMES.get(type(value), "something else")
        raise TypeError(f"expected {_JSON_NAMES.get(kind, 'an object')}, not {found}")
    return value


def _scalar(value: Any, kind: type) -> Any:
    """cattrs sends a word of the vocabulary here too, as it is a kind of `str`."""
    if not issubclass(kind, Word):
        return _expect(value, kind)
    try:
        return kind(_expect(value, str))
    except ValueError:
        raise ValueError(f"{value[:60]!r} is not a valid {kind.noun()}") from None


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
        converter.register_structure_hook(scalar, _scalar)
    converter.register_structure_hook_factory(attrs.has, model_hook)
    converter.register_structure_hook_factory(_is_generic(tuple), tuple_hook)
    converter.register_structure_hook_factory(_is_generic(dict), dict_hook)
    converter.register_structure_hook_factory(
        lambda t: isinstance(t, types.UnionType), optional_hook
    )
    return converter
