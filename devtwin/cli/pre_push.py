"""The pre-push hook. Whatever happens, the user's own push goes on."""

import os
import re
import select
import subprocess
import sys
from contextlib import suppress

import click

from devtwin.cli.command import Call, command
from devtwin.model.errors import DevtwinError
from devtwin.model.text import counted, inline
from devtwin.verbs.sharing import push_along

_MOST_ANCESTORS = 16


@command("pre-push", 'pre-push "$@" || true')
@click.argument("remote")
@click.argument("url", required=False)
def pre_push(call: Call, remote: str, url: str | None) -> None:
    """Publish the board. Git's pre-push hook runs this."""
    try:
        if os.environ.get("DEVTWIN_HOOKS", "").lower() == "off" or _is_dry_run():
            return
        sent = push_along(call.session, remote, _pushed_refs())
        said = sent and f"shared {counted(sent, 'write')} with {remote}"
    except DevtwinError as error:
        said = error.message + (f": {error.remedy}" if error.remedy else "")
    if said:
        print(f"devtwin: {inline(said)}", file=sys.stderr)


def _pushed_refs() -> list[str]:
    """Git names them on standard input, unless an earlier line of the hook has read that."""
    if os.isatty(0) or not select.select([0], [], [], 1)[0]:
        return []
    return os.read(0, 1 << 20).decode(errors="replace").split()[2::4]


def _is_dry_run() -> bool:
    """Git tells a hook nothing of --dry-run, so this reads the push's own command line."""
    process = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if process <= 1:
            break
        process, words = _parent_and_words(process)
        if (
            words
            and os.path.basename(words[0]) in ("git", "git-push")
            and "push" in " ".join(words)
        ):
            dry = re.compile(r"--dr[y\-run]*|-[46dfquv]*n[46dfquvn]*")
            return any(map(dry.fullmatch, words))
    return False


def _parent_and_words(process: int) -> tuple[int, list[str]]:
    with suppress(OSError):
        with open(f"/proc/{process}/stat", errors="replace") as stat:
            parent = int(stat.read().rpartition(")")[2].split()[1])
        with open(f"/proc/{process}/cmdline", errors="replace") as line:
            return parent, line.read().split("\0")
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        asked = ["ps", "-o", "ppid=", "-o", "args=", "-p", str(process)]
        first, *words = subprocess.check_output(asked, errors="replace", timeout=2).split()
        return int(first), words
    raise DevtwinError(
        "SYNC_FAILED", "cannot tell whether this push is a dry run", remedy="devtwin sync"
    )
