"""Help for whoever types: `--help`, completion in the shell, and what was probably meant."""

import shlex
import textwrap
from collections.abc import Iterable

from devtwin.cli import options
from devtwin.cli.app import SECTIONS, find, members
from devtwin.cli.call import Call, terminal_width
from devtwin.cli.command import Command, Parameter, command

#: The scripts run `devtwin --complete SHELL WORD...`, with the words up to the cursor.
COMPLETE = "--complete"
_SCRIPTS = {
    "bash": """_devtwin_completion() {
    COMPREPLY=($(devtwin --complete bash "${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _devtwin_completion devtwin""",
    "zsh": """#compdef devtwin
_devtwin() {
    local -a found=(${(f)"$(devtwin --complete zsh "${(@)words[2,CURRENT]}")"})
    _describe devtwin found || _files
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _devtwin; else compdef _devtwin devtwin; fi""",
    "fish": """function _devtwin_completion
    devtwin --complete fish (commandline -opc)[2..-1] (commandline -ct) | string match -r '.+'
    or __fish_complete_path (commandline -ct)
end
complete --no-files --command devtwin --arguments '(_devtwin_completion)'""",
}
_CANDIDATES = {"bash": "{}", "zsh": "{}:{}", "fish": "{}\t{}"}

_TASK_VERBS = ("add", "show", "list", "edit", "comment", "claim", "release", "close", "reopen")
#: By the group in which a word was typed.
_MEANT = {
    "": {verb: f"task {verb}" for verb in _TASK_VERBS}
    | {"tasks": "task list", "records": "record list", "create": "task add", "done": "task close"}
    | {"status": "brief --peek", "questions": "task list --tag kind:question", "inbox": "web"}
    | {"push": "sync", "pull": "sync", "help": "--help"},
    "task": {"create": "task add", "new": "task add", "done": "task close"}
    | {"ls": "task list", "update": "task edit", "start": "task claim", "delete": "task close"}
    | {"review": "task edit --status review"},
    "record": {"create": "record add", "edit": "record supersede --help"}
    | {"ls": "record list", "delete": "record retire", "reject": "record retire"},
}


def remedy_for(command: Command, words: list[str]) -> str:
    """For the words after a command's name, when they do not parse."""
    if words and (meant := _MEANT.get(command.name, {}).get(words[0])):
        rest = [] if "--help" in meant else words[1:]
        return " ".join(["devtwin", meant, *map(shlex.quote, rest)])
    return " ".join(["devtwin", *command.name.split(), "--help"])


def usage(command: Command) -> str:
    arguments = [each.metavar or "" for each in command.own if not each.flags]
    return " ".join(["devtwin", *command.name.split(), *arguments])


def paragraphs(command: Command) -> list[str]:
    """Those that are indented stand as they are written."""
    first, _, rest = command.text.partition("\n\n")
    return [first, *filter(None, textwrap.dedent(rest).rstrip().split("\n\n"))]


def option_rows(parameters: Iterable[Parameter]) -> list[tuple[str, str]]:
    return [
        (f"{', '.join(p.flags)} {p.metavar or ''}".strip(), p.text + " Required." * p.is_required)
        for p in parameters
        if p.flags
    ]


def help_text(command: Command) -> str:
    width = max(min(terminal_width() or 80, 100), 50) - 2
    if command.function:
        rows = [*option_rows(command.parameters), ("-h, --help", "Show this help.")]
        tables = {"Options": rows}
    elif command.name:
        tables = {"Commands": _summaries(command)}
    else:
        summary = dict(_summaries(command))
        names = {title: " ".join(modules.values()).split() for title, modules in SECTIONS.items()}
        tables = {title: [(name, summary[name]) for name in names[title]] for title in names}
        tables["Options"] = [("--version", "Show the version."), ("-h, --help", "Show this help.")]
    column = max(len(term) for rows in tables.values() for term, _ in rows) + 4

    def wrapped(text: str, lead: str) -> str:
        return textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * len(lead))

    parts = [f"Usage: {usage(command)} {'[OPTIONS]' if command.function else 'COMMAND [ARGS]...'}"]
    parts += (
        textwrap.indent(text, "  ") if text.startswith(" ") else wrapped(text, "  ")
        for text in paragraphs(command)
    )
    parts += (
        "\n".join([f"{title}:", *(wrapped(text, f"  {term}".ljust(column)) for term, text in rows)])
        for title, rows in tables.items()
    )
    examples = "".join(f"\n  devtwin {each}" for each in command.examples)
    return "\n\n".join([*parts, f"Example:{examples}"])


def _summaries(group: Command) -> list[tuple[str, str]]:
    firsts = {name: paragraphs(each)[0] for name, each in members(group).items()}
    return [(name, text.partition(". ")[0].rstrip(".") + ".") for name, text in firsts.items()]


def completions(shell: str = "bash", *words: str) -> list[str]:
    """What the last word, which may be empty, can become."""
    # Bash makes a word of the `=` in `--kind=fact`.
    *before, start = [word for word in words[:-1] if word != "="] + list(words[-1:] or [""])
    command, rest = find(before)
    if rest and rest[-1] in command.options and (option := command.options[rest[-1]]).metavar:
        found, start = [(word, "") for word in option.words], start.lstrip("=")
    elif start.startswith("-"):
        found = [*((flag, each.text) for flag, each in command.options.items()), ("--help", "")]
    elif command.function:
        found = [(word, "") for each in command.own if not each.flags for word in each.words]
    else:
        found = [] if rest else _summaries(command)
    shape = _CANDIDATES.get(shell, "{}")
    return [shape.format(*each).rstrip(":\t") for each in found if each[0].startswith(start)]


@command("completion", "completion bash")
@options.choice("shell", list(_SCRIPTS))
def completion(call: Call, shell: str) -> None:
    """Print the script that completes commands in your shell.

    Add `eval "$(devtwin completion bash)"` to ~/.bashrc, or the same for zsh or fish.
    """
    call.show({"script": _SCRIPTS[shell]}, lambda _: _SCRIPTS[shell])
