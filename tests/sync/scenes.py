"""What the tests of sharing have in common: damage, strangers' data, and the final checks."""

import hashlib
import json
import os
import shutil
import subprocess
import time
from unittest.mock import patch

import pytest

from devtwin.store import layout

LOG = "refs/devtwin/log"
TRACKING = "refs/devtwin-remotes/origin/log"
PROJECT = "team.atlas"


def board_of(clone):
    """All that the fold computed, without which refs it came from."""
    store = clone.store()
    state = store.state
    # A large log is folded in parts, and so here is each entry.
    with patch("devtwin.store.catch_up._MOST_HELD", 0):
        assert state.checkpoint.contents() == store.board.fold_from_nothing(state.tips).contents()
    facts, tables = state.checkpoint.contents()
    return {key: facts[key] for key in facts.keys() - {"tips", "unshared"}}, tables


def assert_sound(*clones):
    """They hold one board, which a fold from nothing confirms, in repositories that git passes."""
    first, *others = map(board_of, clones)
    assert all(other == first for other in others)
    for clone in clones:
        clone.git("fsck", "--strict", "--no-dangling")


def pour(clone, *args, data):
    done = subprocess.run(["git", *args], cwd=clone.path, input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def blob(clone, data):
    return pour(clone, "hash-object", "-w", "--stdin", data=data)


def tree(clone, entries):
    """A tree of names to (mode, id)."""
    kinds = {"40000": "tree", "160000": "commit"}
    lines = (
        f"{mode} {kinds.get(mode, 'blob')} {oid}\t{name}\0" for name, (mode, oid) in entries.items()
    )
    return pour(clone, "mktree", "-z", data="".join(lines).encode())


def folder(clone, name):
    """The entries of a tree, as `tree` takes them."""
    lines = (line.split(maxsplit=3) for line in clone.git("ls-tree", name).splitlines())
    return {name: (mode.lstrip("0"), oid) for mode, _, oid, name in lines}


def put_on_top(remote, root):
    """A stranger's commit of that tree, after the remote's last."""
    who = ("-c", "user.name=Eve", "-c", "user.email=eve@example.com")
    remote.git("update-ref", LOG, remote.git(*who, "commit-tree", root, "-p", LOG, "-m", "mine"))


def plant(remote, files):
    """Add files to the remote's board, as a stranger who can push might."""
    stream = [b"commit %s\ncommitter Eve <eve@example.com> 0 +0000\ndata 0\n" % LOG.encode()]
    stream.append(b"from %s\n" % remote.tip().encode())
    for path, data in files.items():
        stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    pour(remote, "fast-import", "--quiet", data=b"".join(stream))


def named(data, clock=50):
    """Any bytes, under the name that an entry with that content would have."""
    return {layout.entry_path(clock, data): data}


def entry(*events, clock=50, actor="eve", **head):
    head = {"clock": clock, "actor": actor, "time": "2027-01-01T00:00:00.000000Z", **head}
    return named(json.dumps({**head, "events": events}).encode(), clock)


def creation(title, number=77, **fields):
    made = {"type": "task.create", "id": f"tsk_{number:024x}", "num": number}
    return {**made, "project": PROJECT, "title": title, **fields}


def record(content, number=1):
    """A record's blob, and the event that adds it."""
    data = json.dumps(content).encode()
    digest = hashlib.sha256(data).hexdigest()
    event = {"type": "record.add", "id": f"rec_{number:024x}", "project": PROJECT}
    return {layout.record_path(digest): data}, {**event, "hash": digest, "status": "confirmed"}


def script(clone, name, body):
    path = clone.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def object_file(clone, name):
    object_id = clone.git("rev-parse", name)
    return clone.path / ".git/objects" / object_id[:2] / object_id[2:]


def left_long_ago(clone, name):
    path = clone.write(name, "")
    os.utime(path, (time.time() - 600,) * 2)
    return path


def unprivileged():
    """What to put before a command so that file modes bind it, as they do not bind root."""
    if os.geteuid():
        return []
    words = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*words, "true"]).returncode:
        pytest.skip("root ignores file modes, and setpriv cannot drop its capabilities here")
    return words


def within_file_size(clone, blocks, command):
    # Python would cut its own cached bytecode short at the limit, and then fail to load it.
    limited = ("sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh", *command)
    return clone.call(*limited, env={"PYTHONDONTWRITEBYTECODE": "1"}, status=None)


def stall(clone):
    """Make the clone's remote take a connection and never answer."""
    for service in ("uploadpack", "receivepack"):
        clone.git("config", f"remote.origin.{service}", "sleep 120 #")
