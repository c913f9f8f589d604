"""Clears away the refs and objects that git cannot read, so that the own log can replace them."""

import glob
import os
import re
import zlib
from contextlib import suppress

from devtwin.git.objects import NewObjects
from devtwin.git.repository import LOG_REF, TRACKING_PREFIX
from devtwin.model.errors import Code, DevtwinError, damaged
from devtwin.store.git_log import GitLog
from devtwin.store.log import File, Tips, UnknownTipError


def broken_refs(log: GitLog) -> list[str]:
    repository = log.repository
    run, common = repository.run, repository.location.common_dir
    listed = run("for-each-ref", "--format=%(refname)", LOG_REF, TRACKING_PREFIX)
    names = {*listed.out.split(), *re.findall(r"broken ref (\S+)", listed.err), LOG_REF}
    names.update(re.findall(r"missing object \w+ for (\S+)", listed.err))
    names.update(glob.glob(f"{TRACKING_PREFIX}**/log", root_dir=common, recursive=True))
    broken = []
    for ref in sorted(names):
        tip = run("rev-parse", "-q", "--verify", ref).out.strip()
        is_sound = tip and _is_whole(log, tip) and (ref != LOG_REF or log.is_board(tip))
        if not is_sound and (tip or os.path.isfile(os.path.join(common, ref))):
            broken.append(ref)
    return broken


def _is_whole(log: GitLog, tip: str) -> bool:
    """Whether git has every commit and tree. A missing blob is no reason to drop a ref."""
    run = log.repository.run
    walk = ("rev-list", "--objects", "--filter=blob:none", "--missing=allow-promisor", "--quiet")
    return run("cat-file", "-t", tip).out == "commit\n" and run(*walk, tip).status == 0


def drop_broken_refs(log: GitLog) -> None:
    with log.lock():
        _set_aside_unreadable(log)
        log.forget_objects()
        for ref in broken_refs(log):
            if log.repository.run("update-ref", "--no-deref", "-d", ref).status:
                # Git will not touch a ref file that it cannot parse.
                with suppress(FileNotFoundError):
                    os.remove(os.path.join(log.repository.location.common_dir, ref))
                log.repository.run("update-ref", "--no-deref", "-d", ref).checked()


def readable_tips(log: GitLog) -> Tips:
    """The tips, without those that `git prune` or a power cut left dangling."""
    for is_last_try in (not log.own.tips(), True):
        try:
            tips = log.tips()
            log.added(tips.values(), ())
            if LOG_REF in tips or not _ref_exists(log) or is_last_try:
                break
        except (DevtwinError, UnknownTipError) as error:
            if isinstance(error, DevtwinError) and error.code != Code.STORE_DAMAGED:
                raise
            if is_last_try:
                raise damaged(str(error)) from None
        drop_broken_refs(log)
    return tips


def _ref_exists(log: GitLog) -> bool:
    return log.repository.run("rev-parse", "-q", "--verify", LOG_REF).status == 0


def put_back(log: GitLog, files: list[File]) -> list[File]:
    """Write blobs again from the own log. Returns those that it lacks too."""
    new, own, lacking = NewObjects(log.objects), log.own, []
    with log.lock():
        for file in files:
            _set_aside(log, file.id)
            copies = (own.read(copy) or b"" for copy in own.find(own.tips(), file.path))
            if data := next((each for each in copies if log.objects.blob_id(each) == file.id), b""):
                new.blob(data)
            else:
                lacking.append(file)
        new.save()
    return lacking


def _set_aside_unreadable(log: GitLog) -> None:
    """A power cut leaves empty object files, and git never rewrites one that seems to exist."""
    folder = os.path.join(log.repository.location.common_dir, "objects")
    for name in glob.glob("[0-9a-f][0-9a-f]/*", root_dir=folder):
        if re.fullmatch("[0-9a-f/]+", name) and not _inflates(os.path.join(folder, name)):
            _set_aside(log, name.replace("/", ""))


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


def _set_aside(log: GitLog, object_id: str) -> None:
    """Move a corrupt loose object out of git's way, so that a sound copy can take its place."""
    repository = log.repository
    path = os.path.join(repository.location.common_dir, "objects", object_id[:2], object_id[2:])
    if os.path.exists(path):
        os.makedirs(repository.local_file("damaged"), exist_ok=True)
        os.replace(path, repository.local_file("damaged", object_id))
