"""What to do about something: an operation and its arguments."""

from collections.abc import Mapping, Sequence
from typing import Self

Argument = str | int | bool | Sequence[str] | None

#: The arguments that the command line takes without an option's name.
_POSITIONAL = {"task", "record", "records", "item", "title", "text", "place", "file", "host"}
#: The options that are not spelled like their argument.
OPTION_NAMES = {
    "tags": "tag",
    "sources": "source",
    "targets": "target",
    "expect_hashes": "expect-hash",
    "about": "for",
    "paths": "path",
    "only": "type",
    "closed": "all",
    "past": "all",
}


class Remedy(str):
    """Each interface renders it: as a command, a tool call or a button.

    As text it is the command, so scripts and logs need no renderer. A plain `str` in its place is
    a shell command that only the user can run.
    """

    operation: str
    arguments: Mapping[str, Argument]

    def __new__(cls, operation: str, /, **arguments: Argument) -> Self:
        given = {k: v for k, v in arguments.items() if v is not None and v is not False}
        words = ["devtwin", operation]
        for name, value in given.items():
            option = [] if name in _POSITIONAL else ["--" + option_name(name)]
            for each in value if isinstance(value, list | tuple) else [value]:
                words += option if each is True else [*option, _quoted(str(each))]
        self = super().__new__(cls, " ".join(words))
        self.operation, self.arguments = operation, given
        return self

    def with_arguments(self, **more: Argument) -> "Remedy":
        """The same remedy, with those of the arguments that it does not have yet."""
        new = {name: value for name, value in more.items() if name not in self.arguments}
        return Remedy(self.operation, **self.arguments, **new)


def option_name(argument: str) -> str:
    return OPTION_NAMES.get(argument, argument).replace("_", "-")


def _quoted(word: str) -> str:
    if word.isascii() and word.replace("-", "").replace("_", "").replace(":", "").isalnum():
        return word
    import shlex

    return shlex.quote(word)
