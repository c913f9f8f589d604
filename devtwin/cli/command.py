"""How a command and its options are declared. A command's docstring is its help."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Callback = Callable[..., None]


class Parameter:
    """An option, or with no flags an argument. As a decorator it joins that function's command."""

    def __init__(
        self,
        name: str,
        flags: Sequence[str] = (),
        metavar: str | None = None,
        text: str = "",
        *,
        default: object = None,
        words: Iterable[str] = (),
        **settings: Any,
    ) -> None:
        """`words` are offered to complete its value, and `settings` are for argparse."""
        self.name, self.flags, self.metavar, self.text = name, flags, metavar, text
        self.default, self.words, self.settings = default, settings.get("choices", words), settings

    def __call__(self, function: Callback) -> Callback:
        vars(function).setdefault("parameters", []).insert(0, self)
        return function

    @property
    def is_required(self) -> bool:
        is_positional = not self.flags and self.settings.get("nargs") in (None, "+")
        return is_positional or "required" in self.settings


COMMON_OPTIONS = [
    Parameter("cwd", ["--cwd"], "DIR", "Act as if run in this folder."),
    Parameter("scope", ["--scope"], "S", "The scope [DEVTWIN_SCOPE]."),
    Parameter("pilot", ["--pilot"], "FILE", "Your personal settings [DEVTWIN_PILOT]."),
    Parameter("actor", ["--as"], "ACTOR", "Who is acting [DEVTWIN_ACTOR]."),
    Parameter("as_json", ["--json"], None, "Print one line of JSON.", default=False),
]


class Command:
    """One with no function is a group: the commands whose names start with its own."""

    def __init__(
        self, name: str, text: str, examples: Sequence[str], function: Callback | None = None
    ) -> None:
        self.name, self.text, self.examples, self.function = name, text, examples, function
        self.own: list[Parameter] = getattr(function, "parameters", [])
        self.parameters = self.own + COMMON_OPTIONS if function else []
        self.options = {flag: each for each in self.parameters for flag in each.flags}


#: The commands of the modules that have been imported, by their whole names.
DECLARED: dict[str, Command] = {}


def command(name: str, *examples: str) -> Callable[[Callback], Callback]:
    """The function gets a Call, then its own parameters by name."""

    def declare(function: Callback) -> Callback:
        DECLARED[name] = Command(name, function.__doc__ or "", examples, function)
        return function

    return declare


def group(name: str, text: str, example: str) -> None:
    DECLARED[name] = Command(name, text, [example])
