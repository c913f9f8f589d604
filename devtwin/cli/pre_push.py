"""The pre-push hook. Whatever happens, the user's own push goes on."""

import sys

from devtwin.agents.hosts import hooks_are_off
from devtwin.cli import options
from devtwin.cli.call import Call
from devtwin.cli.command import command
from devtwin.hooks.push import refs_of_the_push, remember, upload_lfs_files, words_of_the_push
from devtwin.model.errors import DevtwinError
from devtwin.model.text import counted, inline
from devtwin.sync import git_hooks, wiring
from devtwin.verbs.sharing import fetch_along, push_along


@command("pre-push", "pre-push origin")
@options.argument("remote")
@options.argument("url", "[URL]")
@options.flag("--after", "The push is done, and REMOTE is a branch it updated, as origin/main.")
@options.flag("--fetched", "A fetch of that branch alone is done: fetch the board too.")
def pre_push(call: Call, remote: str, url: str | None, after: bool, fetched: bool) -> None:
    """Publish the board. A git hook runs this."""
    try:
        repository = call.repository
        if fetched:
            if not hooks_are_off():
                fetch_along(repository, remote)
            return
        if not after and git_hooks.keeps_lfs_out(repository):
            upload_lfs_files(remote, url or remote)
        wiring.mend_hooks(repository)
        if hooks_are_off():
            return
        typed = words_of_the_push()
        if not after:
            remember(repository, typed)
        if (pushed := refs_of_the_push(typed, after=after)) is None:
            return
        # Switching off the hook that runs before a push also stops the one after it.
        if after and not git_hooks.would_run(repository):
            return
        again = after and git_hooks.runs_before_push(repository)
        sent = push_along(call.session, remote, pushed, again=again)
        said = sent and f"shared {counted(sent, 'write')} with {remote.partition('/')[0]}"
    except DevtwinError as error:
        said = error.message + (f"; try: {error.remedy}" if error.remedy else "")
    if said:
        print(f"devtwin: {inline(said)}", file=sys.stderr)
