"""Checks the store and its wiring, and repairs what can be repaired without discarding anything."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from attrs import frozen

from devtwin.git import refs
from devtwin.git.repository import LOG_REF, TRACKING_PREFIX
from devtwin.model.errors import DevtwinError
from devtwin.model.text import counted
from devtwin.store import layout, salvage, wiring
from devtwin.store.remote import is_local_only, refspecs, remote_names, sync_remote
from devtwin.store.state import State
from devtwin.verbs.session import Session
from devtwin.verbs.sharing import connect

_FIX = "devtwin doctor --fix"
_FETCH_SECONDS = 120


class Fault(NamedTuple):
    message: str
    repair: Callable[[], object] | None = None
    remedy: str | None = _FIX
    #: Worth knowing, but nothing is broken and nothing can be done about it here.
    harmless: bool = False


Check = Callable[[Session], Iterator[Fault]]


@frozen
class Finding:
    check: str
    #: `ok`, `note`, `fixed` or `problem`.
    status: str
    message: str | None = None
    remedy: str | None = None


@frozen
class Health:
    healthy: bool
    findings: list[Finding]


def doctor(session: Session, *, fix: bool = False) -> Health:
    findings = []
    for name, check in CHECKS.items():
        faults = _faults(check, session)
        found: list[Finding] = []
        if fix and any(fault.repair for fault in faults):
            for fault in faults:
                try:
                    _ = fault.repair and fault.repair()
                except DevtwinError as error:
                    found.append(Finding(name, "note", error.message, error.remedy))
            before, faults = faults, _faults(check, session)
            left = {fault.message for fault in faults}
            found += [Finding(name, "fixed", f.message) for f in before if f.message not in left]
        for fault in faults:
            status = "note" if fault.harmless else "problem"
            found.append(Finding(name, status, fault.message, fault.remedy))
        findings += found or [Finding(name, "ok")]
    return Health(all(finding.status != "problem" for finding in findings), findings)


def _faults(check: Check, session: Session) -> list[Fault]:
    try:
        return list(check(session))
    except DevtwinError as error:
        if error.code == "DEVTWIN_NOT_A_REPOSITORY":
            raise
        return [Fault(error.message, None, error.remedy)]


def _locks(session: Session) -> Iterator[Fault]:
    common = session.git.location.common_dir
    patterns = ("refs/devtwin*/**/*.lock", "objects/??/*.lock", "devtwin/**/*.tmp")
    for pattern in patterns:
        for name in glob.glob(pattern, root_dir=common, recursive=True):
            if refs.is_stale(path := os.path.join(common, name)):
                yield Fault(f"a killed process left {name}", partial(os.remove, path))


def _refs(session: Session) -> Iterator[Fault]:
    repository, log = session.git, session.git_log
    names = [LOG_REF, *(f"{TRACKING_PREFIX}{name}/log" for name in remote_names(repository))]
    sound, broken = [], []
    for ref in names:
        tip = repository.run("rev-parse", "-q", "--verify", ref).out.strip()
        if tip and _is_whole(session, tip):
            sound.append(tip)
        elif tip or os.path.isfile(os.path.join(repository.location.common_dir, ref)):
            broken.append(ref)

    def repair() -> None:
        salvage.rebuild(log, sound, broken)
        if sync_remote(repository):
            connect(session, seconds=_FETCH_SECONDS).pull(again=True)

    if broken:
        yield Fault(f"{' and '.join(broken)}: git lacks some of what this leads to", repair)
    elif repository.setting("devtwin.clone") and LOG_REF not in log.tips():
        yield Fault(f"{LOG_REF} is gone", repair)
    elif not sound:
        yield Fault("this repository has no board yet", None, "devtwin init")


def _is_whole(session: Session, tip: str) -> bool:
    """Whether git has every commit and tree. Blobs are another check's business."""
    run = session.git.run
    is_commit = run("cat-file", "-t", tip).out.strip() == "commit"
    walk = run(
        "rev-list", "--objects", "--filter=blob:none", "--missing=allow-promisor", "--quiet", tip
    )
    return is_commit and walk.status == 0


def _blobs(session: Session) -> Iterator[Fault]:
    log, repository = session.git_log, session.git
    tips = session.board.refresh().tips
    lacking = []
    for file in log.added(tips.values(), ()):
        data = log.read(file)
        if data is None or log.objects.blob_id(data) != file.id:
            lacking.append(file)

    def refetch() -> None:
        for file in lacking:
            salvage.set_aside(log, file.id)
        connect(session, seconds=_FETCH_SECONDS).pull(again=True)

    if lacking:
        yield Fault(
            f"{counted(len(lacking), 'blob')} missing or corrupt, such as {lacking[0].path}; "
            "any clone that has them can supply them",
            refetch,
            _FIX if sync_remote(repository) else "git remote add origin URL && " + _FIX,
        )
    state = State(session.board.fold_from_nothing(tips))
    for place, problem in sorted(state.problems.all().items())[: 0 if lacking else 20]:
        yield Fault(f"{place} is kept but passed over: {problem}", None, None, harmless=True)
    if state.format_version > layout.FORMAT_VERSION:
        yield Fault(f"the board has format {state.format_version}; upgrade devtwin", None, None)


def _checkpoint(session: Session) -> Iterator[Fault]:
    board = session.board
    kept = board.reopen()
    fresh = State(board.fold_from_nothing(kept.tips))
    if kept.contents() != fresh.contents():
        # With blobs gone, the checkpoint may hold the last copy of something.
        if fresh.unfetched:
            yield Fault("it holds more than the log does, so it is left alone", None, None, True)
        else:
            yield Fault("it differs from a fold of the log", lambda: _refold(session))


def _refold(session: Session) -> None:
    with suppress(FileNotFoundError):
        os.remove(session.log.checkpoint_path or "")
    session.board.reopen()


def _refspec(session: Session) -> Iterator[Fault]:
    repository = session.git
    remote = sync_remote(repository)
    if remote and refspecs(repository) != [(remote.name, remote.refspec)]:
        yield Fault(
            f"`git fetch` does not bring the board from {remote.name}",
            lambda: wiring.set_refspec(repository, remote),
        )
    if remote and session.log.tips() and (count := session.board.refresh().unshared):
        message = f"not synced: {counted(count, 'write')} not yet on {remote.name}"
        yield Fault(message, None, "devtwin sync", harmless=True)


def _hook(session: Session) -> Iterator[Fault]:
    repository = session.git
    if is_local_only(repository) or wiring.has_hook(repository):
        return
    path = wiring.hook_path(repository)
    message = "`git push` does not publish the board"
    if wiring.can_install_hook(repository):
        yield Fault(message, lambda: wiring.install_hook(repository))
    else:
        yield Fault(f"{message}; add this line to {path}", None, wiring.HOOK_LINE)


CHECKS: dict[str, Check] = {
    "locks": _locks,
    "refs": _refs,
    "blobs": _blobs,
    "checkpoint": _checkpoint,
    "refspec": _refspec,
    "hook": _hook,
}
