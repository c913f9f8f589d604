"""Rebuilds the log from whatever of it the object store still holds.

Every file's path follows from its content, so the blobs alone are enough.
"""

import glob
import os
import re
import zlib
from contextlib import suppress

from devtwin.git.objects import MissingObjectError, NewObjects
from devtwin.git.repository import LOG_REF, TRACKING_PREFIX
from devtwin.model import limits
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.git_log import COMMIT_PREFIX, FAILED, GitLog

#: The `via` of a write that counts only once the remote has accepted it.
GATED = "claim --sync"
_CODE_REFS = ("refs/heads/", "refs/remotes/", "refs/notes/")


def survey(log: GitLog) -> tuple[dict[str, str], list[str]]:
    """The sound refs with their tips, and the broken refs."""
    repository = log.repository
    run, common = repository.run, repository.location.common_dir
    listed = run("for-each-ref", "--format=%(refname)", LOG_REF, TRACKING_PREFIX)
    names = {*listed.out.split(), *re.findall(r"broken ref (\S+)", listed.err), LOG_REF}
    names.update(re.findall(r"missing object \w+ for (\S+)", listed.err))
    names.update(glob.glob(f"{TRACKING_PREFIX}**/log", root_dir=common, recursive=True))
    sound, broken = {}, []
    for ref in sorted(names):
        tip = run("rev-parse", "-q", "--verify", ref).out.strip()
        if tip and _is_whole(log, tip) and (ref != LOG_REF or log.is_board(tip)):
            sound[ref] = tip
        elif tip or os.path.isfile(os.path.join(common, ref)):
            broken.append(ref)
    return sound, broken


def _is_whole(log: GitLog, tip: str) -> bool:
    """Whether git has every commit and tree. A missing blob is no reason to rebuild."""
    run = log.repository.run
    walk = ("rev-list", "--objects", "--filter=blob:none", "--missing=allow-promisor", "--quiet")
    return run("cat-file", "-t", tip).out == "commit\n" and run(*walk, tip).status == 0


def rebuild(log: GitLog) -> None:
    """Point the local ref at a commit of all that can be found, and drop the broken refs."""
    with log.lock():
        # Under the lock, so that a write made since the check is not left out.
        sound, broken = survey(log)
        _set_aside_unreadable(log)
        tips = [tip for tip in sound.values() if log.is_board(tip) and log.has_trees(tip)]
        known = log.winners([], log.added(tips, ()))
        blobs = _stray_files(log) | known
        for ref in broken:
            _remove(log, ref)
        if any(map(layout.is_entry, blobs)):
            new = NewObjects(log.objects)
            blobs.setdefault(layout.FORMAT_PATH, new.blob(layout.FORMAT_FILE))
            commit = log.commit(new, [], blobs, tips, "repair")
            log.move(sound, commit, new)


def _remove(log: GitLog, ref: str) -> None:
    if log.repository.run("update-ref", "--no-deref", "-d", ref).status:
        # Git will not touch a ref file that it cannot parse.
        with suppress(FileNotFoundError):
            os.remove(os.path.join(log.repository.location.common_dir, ref))
        log.repository.run("update-ref", "--no-deref", "-d", ref).checked()


def _stray_files(log: GitLog) -> dict[str, str]:
    run = log.repository.run
    listed = run("cat-file", "--batch-all-objects", "--unordered", "--batch-check").out
    # A project's own files may look like entries: its test data, say, or an exported board.
    walk = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any")
    passed_over = set(run(*walk, *_code_tips(log)).out.split())
    with suppress(OSError):
        passed_over.update(os.listdir(log.repository.local_file(FAILED)))
    entries, records = {}, {}
    named: set[str] = set()
    for blob, *facts in map(str.split, listed.splitlines()):
        if facts[0] != "blob" or blob in passed_over or int(facts[1]) > limits.BLOB_BYTES:
            continue
        with suppress(MissingObjectError):
            data = log.objects.blob(blob)
            if data.startswith(b'{"kind":'):
                records[sha256(data)] = blob
            elif (clock := re.match(rb'\{"clock":(\d{1,18}),', data)) and not _is_gated(data):
                entries[layout.entry_path(int(clock[1]), data)] = blob
                named.update(each.decode() for each in re.findall(rb'"hash":"(\w+)"', data))
    return entries | {layout.record_path(name): records[name] for name in named & records.keys()}


def _code_tips(log: GitLog) -> list[str]:
    """As options of rev-list: all refs but those that hold a board."""
    listed = log.repository.run("for-each-ref", "--format=%(refname) %(subject)", *_CODE_REFS)
    pairs = (line.partition(" ") for line in listed.out.split("\n"))
    boards = [ref for ref, _, subject in pairs if subject.startswith(COMMIT_PREFIX)]
    left_out = ["refs/devtwin/*", f"{TRACKING_PREFIX}*", *boards]
    return [*(f"--exclude={ref}" for ref in left_out), "--glob=refs/*", "--indexed-objects"]


def _is_gated(data: bytes) -> bool:
    """One that the remote accepted comes back with the next fetch; the others never counted."""
    return b'"via":"%s"' % GATED.encode() in data


def _set_aside_unreadable(log: GitLog) -> None:
    """A power cut leaves empty object files, and git never rewrites one that seems to exist."""
    folder = os.path.join(log.repository.location.common_dir, "objects")
    for name in glob.glob("[0-9a-f][0-9a-f]/*", root_dir=folder):
        if re.fullmatch("[0-9a-f/]+", name) and not _inflates(os.path.join(folder, name)):
            set_aside(log, name.replace("/", ""))


def _inflates(path: str) -> bool:
    stream = zlib.decompressobj()
    try:
        with open(path, "rb") as file:
            while chunk := file.read(1 << 14):
                stream.decompress(chunk)
    except zlib.error:
        return False
    except OSError:
        return True
    return stream.eof


def set_aside(log: GitLog, object_id: str) -> None:
    """Move a corrupt loose object out of git's way, so that a sound copy can take its place."""
    repository = log.repository
    path = os.path.join(repository.location.common_dir, "objects", object_id[:2], object_id[2:])
    if os.path.exists(path):
        os.makedirs(repository.local_file("damaged"), exist_ok=True)
        os.replace(path, repository.local_file("damaged", object_id))
