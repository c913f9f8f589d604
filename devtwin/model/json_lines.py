"""JSON Lines as people write them, with errors that name the likely cause."""

import json
from typing import Any

from devtwin.model.errors import DevtwinError, invalid

_ONE_TO_A_LINE = "each object needs a line of its own, which `jq -c '.[]'` gives those of a list"


def json_line(line: str) -> Any:
    """One line of JSON Lines. An error names the likely cause."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
            raise invalid("it marks a merge conflict; resolve that") from None
        if line.strip() in ("[", "{", "[{"):
            raise invalid(_ONE_TO_A_LINE) from None
        if "}\r{" in line:
            raise invalid("its lines end in CR alone; save the file with LF line ends") from None
        raise json_error(error) from None


def not_an_object(value: object) -> DevtwinError:
    if isinstance(value, DevtwinError):
        return value
    return invalid(_ONE_TO_A_LINE if isinstance(value, list) else "it is not a JSON object")


def json_error(error: ValueError | RecursionError) -> DevtwinError:
    if isinstance(error, json.JSONDecodeError):
        return invalid(f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    deep = isinstance(error, RecursionError)
    return invalid("the JSON is nested too deeply" if deep else "a number in it is too long")
