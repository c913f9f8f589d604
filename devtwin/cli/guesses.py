"""What someone probably meant, for a command line that does not parse."""

import shlex

import click

_TASK_VERBS = ("add", "show", "list", "edit", "comment", "claim", "release", "close", "reopen")
#: By the group in which a word was typed.
_MEANT = {
    "devtwin": {verb: f"task {verb}" for verb in _TASK_VERBS}
    | {"tasks": "task list", "records": "record list", "create": "task add", "done": "task close"}
    | {"status": "brief --peek", "questions": "task list --tag kind:question", "inbox": "web"}
    | {"push": "sync", "pull": "sync", "help": "--help"},
    "devtwin task": {"create": "task add", "new": "task add", "done": "task close"}
    | {"ls": "task list", "update": "task edit", "start": "task claim", "delete": "task close"},
    "devtwin record": {"create": "record add", "edit": "record supersede --help"}
    | {"ls": "record list", "delete": "record retire", "reject": "record retire"},
}


def message_and_remedy(error: click.UsageError, args: list[str]) -> tuple[str, str]:
    path, message = error.ctx.command_path if error.ctx else "devtwin", error.format_message()
    typed = args[path.count(" ") :]
    if typed and (meant := _MEANT.get(path, {}).get(typed[0])):
        rest = [] if "--help" in meant else typed[1:]
        return message, " ".join(["devtwin", meant, *map(shlex.quote, rest)])
    if "unexpected extra argument" in message:
        message += "; put text of several words in quotes"
    return message, f"{path} --help"
