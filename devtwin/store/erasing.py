"""Makes this clone obey tombstones: in its refs, own log, caches, reflogs and objects.

A commit that holds an erased file must not be an ancestor of any other, so history starts again
without it. A fetched ref that holds one is moved to a stand-in, a commit of its other files, and
the next push replaces the remote's ref with a lease on the real commit.

Each step can be repeated, so the next command finishes what a killed one began.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from devtwin.git import refs
from devtwin.git.repository import LOG_REF, TRACKING_PREFIX
from devtwin.model.errors import DevtwinError
from devtwin.store import identity, layout
from devtwin.store.git_log import COMMIT_PREFIX, UNFINISHED, GitLog
from devtwin.store.layout import TOMBSTONES, is_tombstone
from devtwin.store.locking import replace_file
from devtwin.store.log import File, Tips
from devtwin.store.tombstones import Erased

if TYPE_CHECKING:
    from devtwin.git.objects import NewObjects

_STAND_INS = "stand-ins.json"
_MOST_STAND_INS = 50
_MOST_ANCESTORS = 200
_CACHES = ("*.jsonl", "*.tmp", "freshness/*", "arrivals/*.jsonl", "sessions/*.watch.json")


def erased_at(log: GitLog, tips: Tips) -> Erased:
    boards = filter(log.is_board, set(tips.values()))
    files = {file for tip in boards for file in identity.files_in(log, tip, TOMBSTONES)}
    return Erased(((file.path, log.read(file)) for file in files), log.aliases())


def is_erased(log: GitLog, erased: Erased, file: File) -> bool:
    is_format = file.path == layout.FORMAT_PATH and bool(erased.tombstones)
    return erased.takes_back(log.read(file)) if is_format else file.path in erased


def read_notes(log: GitLog, name: str) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError), open(log.repository.local_file(name)) as file:
        return dict(json.load(file))
    return {}


def save_notes(log: GitLog, name: str, notes: Mapping[str, object]) -> None:
    replace_file(log.repository.local_file(name), [json.dumps(notes).encode()], durable=True)


def begin(log: GitLog, blobs: Iterable[str], written_here: Iterable[str] = ()) -> None:
    """Note the blobs to remove, and the tombstones that were written knowing the whole board."""
    notes = dict.fromkeys(blobs, "blob") | dict.fromkeys(written_here, "tombstone")
    save_notes(log, UNFINISHED, read_notes(log, UNFINISHED) | notes)


def before_fetching(log: GitLog, commit: str) -> None:
    """A fetch that is cut off leaves that commit's erased blobs here, with no ref to show it."""
    with log.lock():
        save_notes(log, UNFINISHED, read_notes(log, UNFINISHED) | {commit: "commit"})


def sweep_fetched(log: GitLog, commits: Collection[str]) -> None:
    """Remove the erased blobs that came with commits to which no ref here leads."""
    if commits and (files := in_history(log, erased_at(log, log.tips()), commits)):
        with log.lock():
            begin(log, (file.id for file in files))
    if log.is_erasing:
        log.kept_tips()


def were_replaced(log: GitLog, tips: Tips) -> bool:
    return not set(read_notes(log, _STAND_INS).values()).isdisjoint(tips.values())


def stood_in_for(log: GitLog, tip: str | None) -> str | None:
    """The commit that the remote really has, if a tracking ref is at a stand-in."""
    return read_notes(log, _STAND_INS).get(tip or "")


def erase(log: GitLog, tips: Tips) -> bool:
    """Whether there was anything to do. The caller holds the lock."""
    own, erased = log.own, erased_at(log, tips)
    copies = own.added(own.tips().values(), ())
    known = {file.path: own.read(file) for file in copies if is_tombstone(file.path)}
    erased.add(known.items())
    listed = {ref: log.added([tip], ()) for ref, tip in tips.items()} if erased.tombstones else {}
    stored = {file for files in listed.values() for file in files}
    is_new = bool(erased.tombstones.keys() - known) or log.is_erasing
    history = {ref: in_history(log, erased, [tip]) for ref, tip in tips.items()}
    tainted = {ref for ref, tip in tips.items() if history[ref] or were_replaced(log, {ref: tip})}
    tainted |= {r for r, each in listed.items() if any(is_erased(log, erased, f) for f in each)}
    if not (is_new or (erased.tombstones and tainted)):
        return False

    files = _contents([(file.path, own.read(file)) for file in copies], log, stored)
    added = _replay(log, tips, listed, files, erased)
    # Others have a withheld file once it is fetched, and can only drop it by its real name.
    fetched = (f.path for r in tips if r != LOG_REF for f in (*history[r], *listed.get(r, ())))
    added |= {path: data for path, data in erased.revealing(fetched).items() if path not in files}
    doomed = {file.id for file in stored.union(*history.values()) if file.path in erased}
    doomed |= {log.objects.blob_id(data) for path, data in files.items() if path in erased}
    for commit in (c for c, kind in read_notes(log, UNFINISHED).items() if kind == "commit"):
        doomed |= {file.id for file in in_history(log, erased, [commit])}
    begin(log, doomed)
    files = {path: data for path, data in (files | added).items() if path not in erased}
    # The local ref is first: until it has the replay's files, the originals are still needed.
    if (added or tainted) and not log.is_local:
        if not _move_local(log, tips, tainted, erased, added):
            return True
    for ref in sorted(tainted if log.is_local else tainted - {LOG_REF}):
        _stand_in(log, ref, tips[ref], listed.get(ref, []), stored, erased)
    if erased.tombstones:
        _rewrite_own_log(log, {file.path for file in copies}, files, erased)
    _finish(log, erased, drop=is_new or bool(added))
    return True


def _rewrite_own_log(log: GitLog, had: set[str], files: dict[str, bytes], erased: Erased) -> None:
    """Given tombstones and replacements, it drops what they name."""
    heirs = {heir for old in erased for heir in erased.replacements(old)}
    new = {p: data for p, data in files.items() if p not in had or p in heirs or is_tombstone(p)}
    if erased.takes_back(new.setdefault(layout.FORMAT_PATH, layout.FORMAT_FILE)):
        new[layout.FORMAT_PATH] = layout.FORMAT_FILE
    while log.own.append(log.own.tips(), new) is None:
        continue


def _contents(
    copies: list[tuple[str, bytes | None]], log: GitLog, stored: Collection[File]
) -> dict[str, bytes]:
    files = {path: data for path, data in copies if data and layout.is_genuine(path, data)}
    for file in sorted(stored):
        if file.path not in files and (data := log.read(file)):
            files[file.path] = data
    return files


def _replay(
    log: GitLog,
    tips: Tips,
    listed: Mapping[str, list[File]],
    files: dict[str, bytes],
    erased: Erased,
) -> dict[str, bytes]:
    from devtwin.store.replay import pair_replacements, replay
    from devtwin.store.withholding import WithholdingRewriter

    pair_replacements(files, erased)
    paths = {ref: {file.path for file in each} for ref, each in listed.items()}
    written_here, unaware = read_notes(log, UNFINISHED), {}
    for name, tombstone in erased.tombstones.items():
        if not any(path in files or erased.replacements(path)[1:] for path in tombstone.files):
            continue
        aware = [has for has in paths.values() if name in has and has.isdisjoint(tombstone.files)]
        if name in written_here:
            aware.append(paths.get(LOG_REF, set()))
        aware = aware or [_last_aware(log, tips, name, tombstone.files)]
        unaware[name] = set(files).difference(*aware)
    return replay(files, erased, unaware, partial(WithholdingRewriter, log))


def _last_aware(log: GitLog, tips: Tips, tombstone: str, gone: Collection[str]) -> set[str]:
    """The files of the latest commit that obeyed a tombstone, before an old devtwin merged it."""
    walk = ("rev-list", "--topo-order", f"-{_MOST_ANCESTORS}", *tips.values())
    for commit in log.repository.run(*walk).out.split():
        at = {commit: commit}
        if log.is_board(commit) and log.find(at, tombstone):
            if not any(log.find(at, path) for path in gone):
                return {file.path for file in log.added([commit], ())}
    return set()


def in_history(
    log: GitLog, erased: Erased, tips: Iterable[str], clean: Iterable[str] = ()
) -> set[File]:
    """The erased files that the tips lead to. A tip may lack one that earlier commits have."""
    if not any(erased):
        return set()
    walk = log.repository.run(
        "rev-list", "--objects", "--missing=allow-any", *tips, "--not", *clean
    )
    pairs = (line.partition(" ") for line in walk.out.split("\n"))
    return {File(path, blob) for blob, _, path in pairs if path in erased}


def _blobs(log: GitLog, new: "NewObjects", files: Iterable[File], erased: Erased) -> dict[str, str]:
    blobs = log.winners([], sorted(file for file in files if not is_erased(log, erased, file)))
    blobs.setdefault(layout.FORMAT_PATH, new.blob(layout.FORMAT_FILE))
    return blobs


def _move_local(
    log: GitLog, tips: Tips, tainted: set[str], erased: Erased, added: Mapping[str, bytes]
) -> bool:
    new = log.new_objects()
    blobs = _blobs(log, new, log.added(tips.values(), ()), erased)
    blobs |= {path: new.blob(data) for path, data in added.items()}
    clean = [tip for ref, tip in tips.items() if ref not in tainted and log.is_board(tip)]
    whole = (tip for tip in clean if dict(log.added([tip], ())) == blobs)
    commit = next(whole, None) or log.commit(new, [], blobs, clean, "erase")
    return log.move(tips, commit, new) is not None


def subject_of(log: GitLog, commit: str) -> str | None:
    """It tells an offer, or a notice that the board has moved. None if devtwin did not write it."""
    message = log.repository.run("cat-file", "commit", commit).out.partition("\n\n")[2]
    before, found, subject = message.partition("\n")[0].partition(COMMIT_PREFIX)
    return subject if found and not before else None


def _stand_in(
    log: GitLog, ref: str, tip: str, files: list[File], stored: set[File], erased: Erased
) -> None:
    heirs = {heir for path, _ in files if path in erased for heir in erased.replacements(path)}
    new = log.new_objects()
    blobs = _blobs(log, new, {*files, *(file for file in stored if file.path in heirs)}, erased)
    commit = log.commit(new, [], blobs, [], f"{subject_of(log, tip) or 'erase'}\n\nFor {tip}")
    new.save()
    if ref != LOG_REF:
        earlier = read_notes(log, _STAND_INS)
        noted = [*earlier.items(), (commit, earlier.get(tip, tip))]
        save_notes(log, _STAND_INS, dict(noted[-_MOST_STAND_INS:]))
    # If a fetch has moved the ref meanwhile, the next round sees to it.
    refs.swap(log.repository, ref, commit, tip)
    new.save_any_pruned()


def drop_caches(log: GitLog) -> None:
    import glob

    folder = glob.escape(log.repository.local_file())
    for path in (path for pattern in _CACHES for path in glob.glob(os.path.join(folder, pattern))):
        with suppress(OSError):
            os.remove(path)


def _finish(log: GitLog, erased: Erased, *, drop: bool) -> None:
    from devtwin.git.sweep import sweep

    repository = log.repository
    doomed = {blob for blob, kind in read_notes(log, UNFINISHED).items() if kind == "blob"}
    if drop:
        drop_caches(log)
    if doomed:
        # A board that lives on a branch is also fetched as that branch, and so is an offer.
        listing = ("for-each-ref", "--format=%(refname) %(objectname) %(subject)")
        lines = repository.run(*listing, "refs/remotes/", "refs/devtwin/", TRACKING_PREFIX).out
        for ref, tip, subject in (line.split(" ", 2) for line in lines.split("\n") if line):
            if subject.startswith(COMMIT_PREFIX) or ref.startswith("refs/devtwin"):
                repository.run("reflog", "expire", "--expire=all", ref)
                if ref not in log.tips() and in_history(log, erased, [tip]):
                    repository.run("update-ref", "-d", ref, tip)
        # No ref leads to them now. A full disk or a broken repository must not stop all commands.
        with suppress(DevtwinError, OSError):
            sweep(repository, doomed)
        for blob in doomed:
            with suppress(FileNotFoundError):
                os.remove(repository.local_file("damaged", blob))
        log.forget_objects()
    os.remove(repository.local_file(UNFINISHED))
