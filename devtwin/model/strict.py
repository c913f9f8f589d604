"""Files that people write, read by cattrs, which says where each mistake is."""

from typing import Any, get_origin

import attrs
from cattrs import BaseValidationError, Converter, transform_error
from cattrs.cols import homogenous_tuple_structure_factory

from devtwin.model.convert import expect
from devtwin.model.errors import DevtwinError, invalid


def structure(data: object, kind: Any) -> Any:
    try:
        return _converter().structure(data, kind)
    except BaseValidationError as error:
        raise invalid("; ".join(transform_error(error, format_exception=_describe))) from None


def _describe(error: BaseException, _: type | None) -> str:
    if isinstance(error, DevtwinError):
        return error.message
    return f"the field {error} is missing" if isinstance(error, KeyError) else str(error)


def _converter() -> Converter:
    """Left to itself, cattrs would take `3` for text and `"abc"` for a list."""
    strict = Converter(forbid_extra_keys=True)

    def only(json_type: type, hook_for: Any) -> Any:
        return lambda kind: lambda data, _: hook_for(kind)(expect(data, json_type), kind)

    def is_a(container: object) -> Any:
        return lambda kind: get_origin(kind) is container

    for scalar in (str, int, bool):
        strict.register_structure_hook(scalar, expect)
    register = strict.register_structure_hook_factory
    register(attrs.has, only(dict, strict.gen_structure_attrs_fromdict))
    register(is_a(dict), only(dict, strict.gen_structure_mapping))
    register(is_a(tuple), only(list, lambda kind: homogenous_tuple_structure_factory(kind, strict)))
    return strict
