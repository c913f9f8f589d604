"""A function's signature as the arguments that JSON can give it, and their check."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, Unpack, get_args, get_origin

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.limits import LIST_ITEMS
from devtwin.model.plain import camel

#: A task, which may be written as "12", "#12" or 12.
Ref = str | int

_EXPECTED: dict[Any, str] = {
    str: "text",
    Ref: "text",
    int: "a whole number, 0 or more",
    bool: "true or false",
}


class Parameter(NamedTuple):
    name: str
    #: `str`, `int`, `bool` or `Ref`; with `many`, a list of them.
    kind: object
    many: bool = False
    required: bool = False

    @classmethod
    def of(cls, name: str, annotation: Any, *, required: bool) -> "Parameter":
        if many := get_origin(annotation) is Sequence:
            (annotation,) = get_args(annotation)
        kind = next(each for each in _EXPECTED if annotation in (each, each | None))
        return cls(name, kind, many, required)

    def checked(self, value: object) -> object:
        key, values = camel(self.name), value if isinstance(value, list) else [value]
        if isinstance(value, list) != self.many or not all(map(self._fits, values)):
            expected = "a list of texts" if self.many else _EXPECTED[self.kind]
            raise invalid(f"{key} must be {expected}, not {json.dumps(value)[:60]}")
        if len(values) > LIST_ITEMS:
            raise invalid(f"{key} has {len(values):,} items; give {LIST_ITEMS:,} at most")
        if any(isinstance(each, str) and "\0" in each for each in values):
            raise invalid(f"{key} holds a NUL character; leave it out")
        return value

    def _fits(self, value: object) -> bool:
        is_negative = isinstance(value, int) and value < 0
        return type(value) in (get_args(self.kind) or [self.kind]) and not is_negative


def parameters_of(function: Callable[..., object]) -> dict[str, Parameter]:
    """Those after the session, with the keys of `**fields: Unpack[...]` among them."""
    found = []
    for each in list(inspect.signature(function).parameters.values())[1:]:
        if get_origin(each.annotation) is Unpack:
            keys = get_args(each.annotation)[0].__annotations__
            found += [Parameter.of(name, kind, required=False) for name, kind in keys.items()]
        elif each.kind is not each.VAR_KEYWORD:
            required = each.default is each.empty
            found.append(Parameter.of(each.name, each.annotation, required=required))
    return {each.name: each for each in found}


def checked_arguments(
    called: str, parameters: Mapping[str, Parameter], given: Mapping[str, object]
) -> dict[str, Any]:
    """Keywords from JSON with camelCase keys. A null counts as not given."""
    by_key = {camel(name): each for name, each in parameters.items()}
    if unknown := [key[:40] for key in given if key not in by_key]:
        raise not_one_of(f"{called} has no argument", unknown[0], list(by_key))
    if missing := [key for key, each in by_key.items() if each.required and given.get(key) is None]:
        raise invalid(f"{called} needs {' and '.join(missing)}")
    return {by_key[k].name: by_key[k].checked(v) for k, v in given.items() if v is not None}


def not_one_of(lead: str, typed: str, known: list[str]) -> DevtwinError:
    guess = "".join(f" (did you mean {each}?)" for each in get_close_matches(typed, known, 1))
    return invalid(f"{lead} {typed!r}{guess}, so nothing was done; choose from {', '.join(known)}")
