"""A function as a tool. Its signature is both the schema and the check, so they cannot drift."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.limits import LIST_ITEMS
from devtwin.model.plain import camel
from devtwin.model.text import one_line

#: A task, which a model writes as "12", "#12" or 12.
Ref = str | int

_SCHEMAS: dict[object, dict[str, Any]] = {
    str: {"type": "string"},
    Ref: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
}
_EXPECTED = {str: "text", Ref: "text", int: "a whole number, 0 or more", bool: "true or false"}

#: The protocol's hints. Moving a cursor counts as reading: it is local, and not on the board.
READS = {"readOnlyHint": True, "openWorldHint": False}
ADDS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}
CHANGES = {**ADDS, "destructiveHint": True}
SHARES = {**ADDS, "idempotentHint": True, "openWorldHint": True}


class Reply(NamedTuple):
    text: str
    #: Moves a cursor. Called only if the client still waits for the text.
    delivered: Callable[[], None] | None = None


class _Parameter(NamedTuple):
    name: str
    kind: object
    many: bool
    required: bool
    #: A description, or the words to choose from. The verb checks those, so interfaces agree.
    notes: Sequence[str | tuple[str, ...]]

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "_Parameter":
        kind, notes = parameter.annotation, []
        if get_origin(kind) is Annotated:
            kind, *notes = get_args(kind)
        if many := get_origin(kind) is Sequence:
            (kind,) = get_args(kind)
        kind = next(each for each in _SCHEMAS if kind in (each, each | None))  # type: ignore[operator]
        return cls(parameter.name, kind, many, parameter.default is parameter.empty, notes)

    @property
    def schema(self) -> dict[str, Any]:
        schema = _SCHEMAS[self.kind]
        schema = {"type": "array", "items": schema} if self.many else dict(schema)
        for note in self.notes:
            schema |= {"description": note} if isinstance(note, str) else {"enum": list(note)}
        return schema

    def checked(self, value: object) -> object:
        values = value if isinstance(value, list) else [value]
        if isinstance(value, list) != self.many or not all(map(self._fits, values)):
            expected = "a list of texts" if self.many else _EXPECTED[self.kind]
            raise invalid(f"{camel(self.name)} must be {expected}, not {json.dumps(value)[:60]}")
        if len(values) > LIST_ITEMS:
            raise invalid(
                f"{camel(self.name)} has {len(values):,} items; give {LIST_ITEMS:,} at most"
            )
        if any(isinstance(each, str) and "\0" in each for each in values):
            raise invalid(f"{camel(self.name)} holds a NUL character; leave it out")
        return value

    def _fits(self, value: object) -> bool:
        is_negative = isinstance(value, int) and value < 0
        return type(value) in (get_args(self.kind) or [self.kind]) and not is_negative


class Tool:
    def __init__(
        self, run: Callable[..., str | Reply], name: str, hints: dict[str, bool], files: bool
    ) -> None:
        self.run, self.name, self.hints, self.looks_at_files = run, name, hints, files
        own = map(_Parameter.of, list(inspect.signature(run).parameters.values())[1:])
        cwd = _Parameter("cwd", str, many=False, required=False, notes=())
        self._parameters = {camel(each.name): each for each in (*own, cwd)}
        self._required = [key for key, each in self._parameters.items() if each.required]

    @property
    def definition(self) -> dict[str, Any]:
        """What `tools/list` says of it. Every byte is in the model's context all session long."""
        schema = {
            "type": "object",
            "properties": {key: each.schema for key, each in self._parameters.items()},
            **({"required": self._required} if self._required else {}),
            "additionalProperties": False,
        }
        about = one_line(self.run.__doc__ or "")
        return {
            "name": self.name,
            "description": about,
            "inputSchema": schema,
            "annotations": self.hints,
        }

    def arguments(self, given: Mapping[str, object]) -> dict[str, Any]:
        """The function's keywords. Models fill unused arguments with null, "" or [], so: unset."""
        if unknown := [key[:40] for key in given if key not in self._parameters]:
            raise not_one_of(f"{self.name} has no argument", unknown[0], list(self._parameters))
        kept = {key: value for key, value in given.items() if value not in (None, "", [])}
        if missing := [key for key in self._required if key not in kept]:
            raise invalid(f"{self.name} needs {' and '.join(missing)}")
        parameters = self._parameters
        return {parameters[key].name: parameters[key].checked(kept[key]) for key in kept}


def tool(
    hints: dict[str, bool], *, name: str | None = None, files: bool = False
) -> Callable[[Callable[..., str | Reply]], Tool]:
    """The function gets a Session, then its arguments. `files` starts `git status` early."""
    return lambda run: Tool(run, name or run.__name__, hints, files)


def not_one_of(lead: str, typed: str, known: list[str]) -> DevtwinError:
    guess = "".join(f" (did you mean {each}?)" for each in get_close_matches(typed, known, 1))
    return invalid(f"{lead} {typed!r}{guess}, so nothing was done; choose from {', '.join(known)}")
