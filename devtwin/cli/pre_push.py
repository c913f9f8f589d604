"""The pre-push hook. Whatever happens, the user's own push goes on."""

import sys

import click

from devtwin.cli.command import Call, command
from devtwin.hooks import hooks_are_off
from devtwin.hooks.push import refs_of_the_push
from devtwin.model.errors import DevtwinError
from devtwin.model.text import counted, inline
from devtwin.verbs.sharing import push_along


@command("pre-push", "pre-push origin")
@click.argument("remote")
@click.argument("url", required=False)
def pre_push(call: Call, remote: str, url: str | None) -> None:
    """Publish the board. Git's pre-push hook runs this."""
    try:
        if hooks_are_off() or (pushed := refs_of_the_push()) is None:
            return
        sent = push_along(call.session, remote, pushed)
        said = sent and f"shared {counted(sent, 'write')} with {remote}"
    except DevtwinError as error:
        said = error.message + (f"; try: {error.remedy}" if error.remedy else "")
    if said:
        print(f"devtwin: {inline(said)}", file=sys.stderr)
