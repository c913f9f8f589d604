"""Results as the JSON that scripts see."""

from functools import cache
from typing import Any

import attrs

#: Field metadata for what the code needs but a script should not depend on.
INTERNAL = {"internal": True}


def plain(value: object) -> Any:
    """Lists, dicts and scalars, with field names in camelCase."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    kind: type = type(value)
    return {key: plain(getattr(value, name)) for name, key in _keys(kind)}


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


@cache
def _keys(kind: Any) -> list[tuple[str, str]]:
    """The fields, then the properties that the class lists in `ALSO_SHOWN`."""
    fields = [field.name for field in attrs.fields(kind) if field.metadata != INTERNAL]
    return [(name, camel(name)) for name in (*fields, *getattr(kind, "ALSO_SHOWN", ()))]
