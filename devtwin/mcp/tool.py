"""Operations as a tool. Their signatures are both its schema and its check."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from devtwin.model.errors import invalid
from devtwin.model.plain import camel
from devtwin.model.remedy import Remedy
from devtwin.model.text import one_line
from devtwin.verbs.operations import OPERATIONS
from devtwin.verbs.parameters import Parameter, Ref, checked_arguments, parameters_of
from devtwin.verbs.session import Session

_TYPES: dict[object, str] = {str: "string", Ref: "string", int: "integer", bool: "boolean"}
#: By argument: a description, or the words to choose from, which the verb checks.
Notes = Mapping[str, str | Iterable[str]]
Hints = Mapping[str, bool]

#: The protocol's hints. Moving a cursor counts as reading: it is local, and not on the board.
READS = {"readOnlyHint": True, "openWorldHint": False}
ADDS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}
CHANGES = {**ADDS, "destructiveHint": True}
SHARES = {**ADDS, "idempotentHint": True, "openWorldHint": True}


class Reply(NamedTuple):
    text: str
    #: Moves a cursor. Called only if the client still waits for the text.
    delivered: Callable[[], None] | None = None


class Adapter(NamedTuple):
    """One operation as a tool presents it."""

    operation: str
    #: The tool's own arguments that choose this operation.
    chosen_by: Mapping[str, object] = {}
    #: The tool's name for a parameter, where it has another.
    renames: Mapping[str, str] = {}
    without: tuple[str, ...] = ()

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The operation's parameters, by the tool's names for them."""
        offered = OPERATIONS[self.operation].parameters.items()
        return {self.renames.get(n, n): each for n, each in offered if n not in self.without}

    def run(self, session: Session, arguments: Mapping[str, Any]) -> Any:
        """Call the verb. A tool may have arguments that this operation does not take."""
        parameters = self.parameters
        called = next((v for v in self.chosen_by.values() if isinstance(v, str)), self.operation)
        if stray := [camel(name) for name in arguments if name not in parameters]:
            known = ", ".join(map(camel, parameters))
            raise invalid(f"{called} takes no {stray[0]}, so nothing was done; it takes {known}")
        if missing := [n for n, each in parameters.items() if each.required and n not in arguments]:
            raise invalid(f"{called} needs {' and '.join(map(camel, missing))}")
        keywords = {
            parameters[n].name: [v] if parameters[n].many and not isinstance(v, list) else v
            for n, v in arguments.items()
        }
        return OPERATIONS[self.operation].verb(session, **keywords)


class Tool:
    """Decorates a function of a Session, its own arguments, and then those of the adapters."""

    def __init__(
        self,
        hints: Hints,
        *adapters: Adapter,
        notes: Notes | None = None,
        files: bool = False,
    ) -> None:
        """`files` starts `git status` early."""
        self.hints, self.adapters, self.looks_at_files = hints, adapters, files
        self._notes = notes or {}

    def __call__(self, run: Callable[..., str | Reply]) -> "Tool":
        self.run, self.name, self.parameters = run, run.__name__.rstrip("_"), parameters_of(run)
        for adapter in self.adapters:
            for key, each in adapter.parameters.items():
                required = each.required and len(self.adapters) == 1
                self.parameters.setdefault(key, each._replace(name=key, required=required))
        self.parameters["cwd"] = Parameter("cwd", str)
        return self

    @property
    def definition(self) -> dict[str, Any]:
        """What `tools/list` says of it. Every byte is in the model's context all session long."""
        required = [camel(name) for name, each in self.parameters.items() if each.required]
        schema = {
            "type": "object",
            "properties": {camel(n): self._schema(each) for n, each in self.parameters.items()},
            **({"required": required} if required else {}),
            "additionalProperties": False,
        }
        return {
            "name": self.name,
            "description": one_line(self.run.__doc__ or ""),
            "inputSchema": schema,
            "annotations": self.hints,
        }

    def _schema(self, parameter: Parameter) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": _TYPES[parameter.kind]}
        schema = {"type": "array", "items": schema} if parameter.many else schema
        if note := self._notes.get(parameter.name):
            schema |= {"description": note} if isinstance(note, str) else {"enum": list(note)}
        return schema

    def arguments(self, given: Mapping[str, object]) -> dict[str, Any]:
        """The function's keywords. Models fill unused arguments with "", [] or false, so: unset."""
        unset = {key: None for key, value in given.items() if value in ("", []) or value is False}
        return checked_arguments(self.name, self.parameters, {**given, **unset})

    def call_for(self, remedy: Remedy) -> dict[str, object] | None:
        """The arguments with which this tool does what the remedy says, if it can."""
        for adapter in (each for each in self.adapters if each.operation == remedy.operation):
            names = {each.name: key for key, each in adapter.parameters.items()}
            if remedy.arguments.keys() <= names.keys():
                call: dict[str, object] = {}
                for name, value in remedy.arguments.items():
                    is_one = isinstance(value, list) and not self.parameters[names[name]].many
                    call[camel(names[name])] = value[0] if is_one else value  # type: ignore[index]
                return call | dict(adapter.chosen_by)
        return None
