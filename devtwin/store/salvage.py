"""Rebuilds the log from whatever of it the object store still holds.

Every file's path follows from its content, so the blobs alone are enough.
"""

import os
import re
from contextlib import suppress

from devtwin.git.objects import MissingObjectError, NewObjects
from devtwin.git.repository import LOG_REF
from devtwin.model import limits
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.git_log import GitLog

#: The `via` of a write that counts only once the remote has accepted it.
GATED = "claim --sync"


def rebuild(log: GitLog, sound_tips: list[str], broken_refs: list[str]) -> int:
    """Point the local ref at a commit of all that can be found. Returns the number of entries."""
    repository = log.repository
    with log.lock():
        for ref in broken_refs:
            _remove(log, ref)
        new = NewObjects(log.objects)
        blobs = _stray_files(log) | log.winners([], log.added(sound_tips, ()))
        entries = sum(map(layout.is_entry, blobs))
        if entries:
            blobs.setdefault(layout.FORMAT_PATH, new.blob(layout.FORMAT_FILE))
            commit = log.commit(new, [], blobs, sound_tips, "repair")
            new.save()
            repository.run("update-ref", LOG_REF, commit).checked()
    return entries


def _remove(log: GitLog, ref: str) -> None:
    if log.repository.run("update-ref", "--no-deref", "-d", ref).status:
        # Git will not touch a ref file that it cannot parse.
        with suppress(FileNotFoundError):
            os.remove(os.path.join(log.repository.location.common_dir, ref))
        log.repository.run("update-ref", "--no-deref", "-d", ref).checked()


def _stray_files(log: GitLog) -> dict[str, str]:
    run = log.repository.run
    listed = run("cat-file", "--batch-all-objects", "--unordered", "--batch-check").out
    code = set(
        run("rev-list", "--objects", "--no-object-names", "--branches", "--tags").out.split()
    )
    entries, records = {}, {}
    named: set[str] = set()
    for blob, *facts in map(str.split, listed.splitlines()):
        if facts[0] != "blob" or blob in code or int(facts[1]) > limits.BLOB_BYTES:
            continue
        with suppress(MissingObjectError):
            data = log.objects.blob(blob)
            if data.startswith(b'{"kind":'):
                records[sha256(data)] = blob
            elif (clock := re.match(rb'\{"clock":(\d{1,18}),', data)) and not _is_gated(data):
                entries[layout.entry_path(int(clock[1]), data)] = blob
                named.update(each.decode() for each in re.findall(rb'"hash":"(\w+)"', data))
    return entries | {layout.record_path(name): records[name] for name in named & records.keys()}


def _is_gated(data: bytes) -> bool:
    """One that the remote accepted comes back with the next fetch; the others never counted."""
    return b'"via":"%s"' % GATED.encode() in data


def set_aside(log: GitLog, object_id: str) -> None:
    """Move a corrupt loose object out of git's way, so that a sound copy can take its place."""
    repository = log.repository
    path = os.path.join(repository.location.common_dir, "objects", object_id[:2], object_id[2:])
    if os.path.exists(path):
        os.makedirs(repository.local_file("damaged"), exist_ok=True)
        os.replace(path, repository.local_file("damaged", object_id))
