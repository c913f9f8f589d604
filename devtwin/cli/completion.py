"""completion."""

import click
from click.shell_completion import get_completion_class

from devtwin.cli.command import Call, command


@command("completion", "completion bash")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(call: Call, shell: str) -> None:
    """Print the script that completes commands in your shell.

    Add `eval "$(devtwin completion bash)"` to ~/.bashrc, or the same for zsh or fish.
    """
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    script = completer(root, {}, "devtwin", "_DEVTWIN_COMPLETE").source()
    call.show({"script": script}, lambda _: script)
