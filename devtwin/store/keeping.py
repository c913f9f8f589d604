"""Keeps the refs and the clone's own log in step: copies what is new, and puts back what is lost.

The own log notes which tips held exactly its files. While the refs only grow from those, copying
the difference is all there is to do.
"""

import os
from contextlib import suppress

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import DevtwinError
from devtwin.store import erasing, identity, layout, repair
from devtwin.store.file_log import End
from devtwin.store.git_log import GitLog, split_tips
from devtwin.store.layout import is_tombstone
from devtwin.store.log import File, Tips, UnknownTipError
from devtwin.store.tombstones import Erased


def keep(log: GitLog, tips: Tips, wait: float | None) -> Tips:
    """The tips once they hold all that this clone has written or shown, and nothing erased."""
    if not (log.is_local or log.is_erasing):
        if _copy(log, log.own.end(), tips):
            return tips
        # That look may only be older than the copy. Whatever is wrong, `mend` will meet it again.
        with suppress(DevtwinError):
            if _copy(log, log.own.end(), tips := log.tips()):
                return tips
    with log.lock(wait):
        return mend(log)


def _copy(log: GitLog, end: End, tips: Tips) -> bool:
    """False if the refs did anything else than grow."""
    if end.tip and not (end.note and (LOG_REF in tips or LOG_REF not in end.note)):
        return False
    if end.note == tips:
        return True
    try:
        lost = log.added(end.note.values(), tips.values())
        new = log.added(tips.values(), end.note.values())
        erased = erasing.erased_at(log, tips)
    except UnknownTipError:
        return not end.tip
    if end.tip and (
        any(file.path != layout.FORMAT_PATH for file in lost)
        or any(is_tombstone(file.path) for file in new)
        or (LOG_REF in tips and not log.is_board(tips[LOG_REF]))
        or erasing.were_replaced(log, tips)
    ):
        return False
    if any(erasing.is_erased(log, erased, file) for file in new):
        return False
    if erasing.in_history(log, erased, tips.values(), end.note.values()):
        return False
    if erased.tombstones and not end.tip:
        erasing.drop_caches(log)
    # Where nothing can be written, nothing can be lost either.
    if os.access(log.repository.location.common_dir, os.W_OK):
        with suppress(OSError):
            _note(log, end.tip, new, tips)
    return True


def _note(log: GitLog, own_tip: str | None, new: list[File], tips: Tips) -> bool:
    """Copy files into the own log, and say whether this clone had them all."""
    read = [(file, log.read(file)) for file in new]
    # The fold is about to read them too.
    log.just_read = {file.id: data for file, data in read if data}
    files: dict[str, bytes] = {}
    for file, data in read:
        if data and (file.path not in files or layout.is_genuine(file.path, data)):
            files[file.path] = data
    _note_fetched(log, files, tips)
    is_whole = all(data is not None for _, data in read)
    note = tips if is_whole and not log.is_local else {}
    if files or note != log.own.end().note:
        # Git has these on disk already, unless the refs are about to go.
        before = {log.own.name: own_tip} if own_tip else {}
        return bool(log.own.append(before, files, note=note, durable=log.is_local)) and is_whole
    return is_whole


def _note_fetched(log: GitLog, files: dict[str, bytes], tips: Tips) -> None:
    """Were the remote wiped, two clones that each withheld one file could never match purges."""
    local, fetched = split_tips(tips)
    written = (path for path in files if path.startswith(("log/", "records/")))
    if fetched and (unsalted := {path for path in written if not layout.is_salted(files[path])}):
        with suppress(UnknownTipError, OSError):
            log.note_elsewhere(unsalted - {file.path for file in log.added(local, fetched)})


def mend(log: GitLog) -> Tips:
    """Compare the refs and the own log file by file. The caller holds the lock."""
    while True:
        tips = repair.readable_tips(log)
        if not log.is_local and _restore(log, tips):
            continue
        if erasing.erase(log, tips):
            continue
        own_tips = log.own.tips()
        copied = {file.path: file for file in log.own.added(own_tips.values(), ())}
        new = [file for file in log.added(tips.values(), ()) if _lacks(log, copied, file)]
        is_whole = _note(log, own_tips.get(log.own.name), new, tips)
        if not (log.is_local and is_whole and tips):
            return tips
        # A board that stays local has no ref, since `git push --mirror` sends them all.
        for ref, tip in tips.items():
            log.repository.run("update-ref", "-d", ref, tip).checked()


def _lacks(log: GitLog, copied: dict[str, File], file: File) -> bool:
    if file.path == layout.FORMAT_PATH:
        copies = log.own.find(log.own.tips(), file.path)
        return log.read(file) not in map(log.own.read, copies)
    return file.path not in copied


def _is_ours(log: GitLog, tip: str, copies: list[File], erased: Erased) -> bool:
    """A fetch into a mirror clone can put any project's board at the local ref."""
    ties = {file.path for file in copies if file.path.startswith(("log/", identity.REMOTES))}
    there = [*erased, *(file.path for file in log.added([tip], ()))]
    return not ties or not ties.isdisjoint(there)


def _restore(log: GitLog, tips: Tips) -> bool:
    """Commit what only the own log has, and say whether there was any."""
    own, local = log.own, [tips[LOG_REF]] if LOG_REF in tips else []
    copies = own.added(own.tips().values(), ())
    erased = erasing.erased_at(log, tips)
    base = [tip for tip in local if log.is_board(tip) and _is_ours(log, tip, copies, erased)]
    erased.add((file.path, own.read(file)) for file in copies if is_tombstone(file.path))

    def missing(among: list[str]) -> dict[str, bytes]:
        # A rewrite of history can leave other content under a file's name.
        there = set(log.added(among, ()))
        read = ((file.path, own.read(file) or b"") for file in copies if file.path not in erased)
        return {
            path: data
            for path, data in read
            if layout.is_genuine(path, data) and File(path, log.objects.blob_id(data)) not in there
        }

    if not (base and not missing(list(tips.values()))) and (files := missing(base)):
        new = log.new_objects()
        ours = File(layout.FORMAT_PATH, new.blob(layout.FORMAT_FILE))
        formats = log.find({tip: tip for tip in base}, layout.FORMAT_PATH)
        versions = [layout.format_version(log.read(file) or b"") or 0 for file in formats]
        blobs = {path: new.blob(data) for path, data in files.items()}
        blobs |= {} if max(versions, default=0) > layout.FORMAT_VERSION else dict([ours])
        log.move(tips, log.commit(new, base, blobs, base, "restore"), new)
        return True
    return False
