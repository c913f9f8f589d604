"""What a package manifest declares, and careful access to data of unknown shape."""

import tomllib
from typing import Any, NamedTuple

from devtwin.onboarding.fitting import short
from devtwin.onboarding.reading import UnreadableError


class Manifest(NamedTuple):
    name: str = ""
    description: str = ""
    #: Runtimes with their versions, such as "Python >=3.11".
    requires: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    #: Lines about the layout: entry points, workspace members, features.
    notes: tuple[str, ...] = ()


def parse_toml(text: str) -> dict[str, Any]:
    # tomllib takes quadratic time over a dotted key, and walks a table's name for each key in it.
    work = 0
    for number, line in enumerate(text.split("\n"), 1):
        dots = line.count(".")
        work += dots * dots
        if work > 1_000_000 or (dots > 16 and _is_deep_table(line)):
            raise UnreadableError(f"its dotted keys are nested too deeply, by line {number}")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise UnreadableError(f"it is not valid TOML: {short(str(error), 160)}") from None


def _is_deep_table(line: str) -> bool:
    return line.lstrip().startswith("[") and line.count(".") - 2 * line.count(",") > 16


def value_at(data: object, *keys: str) -> object:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table_at(data: object, *keys: str) -> dict[str, Any]:
    value = value_at(data, *keys)
    return value if isinstance(value, dict) else {}


def text_at(data: object, *keys: str) -> str:
    value = value_at(data, *keys)
    return short(value, 400) if isinstance(value, str) else ""


def texts_at(data: object, *keys: str) -> list[str]:
    value = value_at(data, *keys)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def requirement(runtime: str, version: str) -> tuple[str, ...]:
    return (f"{runtime} {short(version, 50)}",) if version else ()
