"""The pre-push hook. Whatever happens, the user's own push goes on."""

import os
import re
import select
import subprocess
import sys
from contextlib import suppress

import click

from devtwin.cli.command import Call, command
from devtwin.hooks import hooks_are_off
from devtwin.model.errors import DevtwinError
from devtwin.model.text import counted, inline
from devtwin.verbs.upkeep.sharing import push_along

_MOST_ANCESTORS = 16
# Git takes any unique start of an option, and short ones run together.
_SENDS_NOTHING_MORE = re.compile(r"--dr[y\-run]*|-[46dfquv]*n.*|--m(i(r(r(or?)?)?)?)?")


@command("pre-push", "pre-push origin")
@click.argument("remote")
@click.argument("url", required=False)
def pre_push(call: Call, remote: str, url: str | None) -> None:
    """Publish the board. Git's pre-push hook runs this."""
    try:
        if hooks_are_off():
            return
        typed = _words_of_the_push()
        # A dry run must send nothing, and a mirror push takes the board's ref along by itself.
        if any(map(_SENDS_NOTHING_MORE.fullmatch, typed)):
            return
        named = [word.rpartition(":")[2].lstrip("+") for word in typed]
        sent = push_along(call.session, remote, _pushed_refs() + named)
        said = sent and f"shared {counted(sent, 'write')} with {remote}"
    except DevtwinError as error:
        said = error.message + (f"; try: {error.remedy}" if error.remedy else "")
    if said:
        print(f"devtwin: {inline(said)}", file=sys.stderr)


def _pushed_refs() -> list[str]:
    """Git names them on standard input, unless an earlier line of the hook has read that."""
    chunks = []
    while not os.isatty(0) and select.select([0], [], [], 1)[0] and (chunk := os.read(0, 1 << 16)):
        chunks.append(chunk)
    return b"".join(chunks).decode(errors="replace").split()[2::4]


def _words_of_the_push() -> list[str]:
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
            return words
    return []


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
