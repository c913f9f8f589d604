"""Checks the store and its wiring, and repairs what can be repaired without discarding anything."""

import glob
import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from devtwin.git import refs
from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.fault import FIX, Fault
from devtwin.model.remedy import Remedy
from devtwin.model.text import counted
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Word
from devtwin.store import layout, repair
from devtwin.store.git_log import PRIVATE
from devtwin.store.state import State
from devtwin.sync import git_hooks, urls, wiring
from devtwin.sync.remote import HOME, is_carried, sync_remote
from devtwin.sync.wiring import Pushes, reach_of
from devtwin.verbs.session import Session
from devtwin.verbs.sharing import connect

_MOST_NOTES = 20
# Git never locks an object or a pack's index, so those locks are dulwich's.
_OUR_LEFTOVERS = (
    "refs/devtwin*/**/*.lock",
    "objects/??/*.lock",
    "objects/pack/*.idx.lock",
    "devtwin/**/*.tmp",
)
_SHARED_LOCKS = ("packed-refs.lock", "reftable/tables.list.lock", "config.lock")


Check = Callable[[Session], Iterator[Fault]]


class Outcome(Word):
    OK = "ok"
    NOTE = "note"
    FIXED = "fixed"
    PROBLEM = "problem"


@frozen
class Finding:
    check: str
    status: Outcome
    message: str | None = None
    remedy: str | None = None


@frozen
class Health:
    healthy: bool
    findings: list[Finding]


def doctor(
    session: Session, *, fix: bool = False, more: Mapping[str, Check] | None = None
) -> Health:
    """Run every check, and then those in `more`."""
    findings = []
    for name, check in {**CHECKS, **(more or {})}.items():
        faults = _faults(check, session)
        found: list[Finding] = []
        if fix and any(fault.repair for fault in faults):
            for fault in faults:
                try:
                    _ = fault.repair and fault.repair()
                except DevtwinError as error:
                    found.append(Finding(name, Outcome.NOTE, error.message, error.remedy))
                except OSError as error:
                    found.append(Finding(name, Outcome.NOTE, f"{error.filename}: {error.strerror}"))
            before, faults = faults, _faults(check, session)
            left = {fault.message for fault in faults}
            fixed = (fault.message for fault in before if fault.message not in left)
            found += (Finding(name, Outcome.FIXED, message) for message in fixed)
        for fault in faults:
            status = Outcome.NOTE if fault.harmless else Outcome.PROBLEM
            found.append(Finding(name, status, fault.message, fault.remedy))
        findings += found or [Finding(name, Outcome.OK)]
        # The other checks read the board, or would wire up a clone that never asked for it.
        if check is _refs and faults:
            break
    return Health(all(finding.status != Outcome.PROBLEM for finding in findings), findings)


def _faults(check: Check, session: Session) -> list[Fault]:
    try:
        return list(check(session))
    except DevtwinError as error:
        if error.code == Code.NOT_A_REPOSITORY:
            raise
        return [Fault(error.message, None, error.remedy)]


def _locks(session: Session) -> Iterator[Fault]:
    common = session.git.location.common_dir

    def remove(path: str) -> None:
        with session.git_log.lock(), suppress(FileNotFoundError):
            if refs.is_stale(path):
                os.remove(path)

    for pattern in _OUR_LEFTOVERS:
        for name in sorted(glob.glob(pattern, root_dir=common, recursive=True)):
            if refs.is_stale(path := os.path.join(common, name)):
                yield Fault(f"a killed process left {name}", partial(remove, path))
    for name in _SHARED_LOCKS:
        if refs.is_stale(path := os.path.join(common, name), 60):
            message = f"{name} is old. It guards your own refs or config too, so if no git runs"
            yield Fault(f"{message}, remove it yourself", None, f"rm {shlex.quote(path)}")


def _refs(session: Session) -> Iterator[Fault]:
    repository, log = session.git, session.git_log
    broken = repair.broken_refs(log)

    def rebuild() -> None:
        repair.drop_broken_refs(log)
        log.kept_tips()
        if sync_remote(repository):
            connect(session).pull(again=True)

    if broken:
        yield Fault(f"no whole board at {' or '.join(broken)}", rebuild)
    elif not session.board.reopen().tips.keys() - {PRIVATE}:
        if repository.setting("devtwin.clone"):
            yield Fault(f"{LOG_REF} is gone", rebuild)
        else:
            yield Fault("this repository has no board yet", None, Remedy("init"))


def _blobs(session: Session) -> Iterator[Fault]:
    log, repository = session.git_log, session.git
    state, lacking = session.board.refresh(), []
    log.forget_objects()
    for file in log.added(log.tips().values(), ()):
        data = log.read(file)
        if data is None or (data and log.objects.blob_id(data) != file.id):
            lacking.append(file)

    def refetch() -> None:
        if repair.put_back(log, lacking):
            connect(session).pull(again=True)

    if lacking:
        yield Fault(
            f"{counted(len(lacking), 'blob')} missing or corrupt, such as {lacking[0].path}; "
            "any clone that has them can supply them",
            refetch,
            FIX if sync_remote(repository) else "git remote add origin URL && " + FIX,
        )
    problems = [] if lacking else sorted(state.problems.items())
    for place, problem in problems[:_MOST_NOTES]:
        yield Fault(f"{place} is kept but passed over: {problem}", None, None, harmless=True)
    if more := len(problems[_MOST_NOTES:]):
        yield Fault(f"and {more:,} more like these", None, None, harmless=True)
    if state.format_version > layout.FORMAT_VERSION:
        yield Fault(f"the board has format {state.format_version}; upgrade devtwin", None, None)


def _checkpoint(session: Session) -> Iterator[Fault]:
    board = session.board
    kept = board.reopen()
    fresh = State(board.fold_from_nothing(kept.tips))
    if kept.checkpoint.contents() != fresh.checkpoint.contents():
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
    if remote and is_carried(repository):
        if repository.setting(HOME) not in (None, urls.fetch_place(repository, remote.name)):
            message = f"{remote.name} has a URL that is not known to hold this board"
            yield Fault(message, None, Remedy("sync"))
        elif not wiring.has_refspec(repository, remote):
            yield Fault(
                f"plain git does not share the board with {remote.name} and all who can read it",
                lambda: wiring.set_refspec(repository, remote),
            )
        elif not reach_of(repository, remote).fetch:
            message = f"{remote.name} has no fetch refspec, so `git fetch` brings no news"
            yield Fault(message, None, Remedy("sync"), harmless=True)
    elif remote:
        message = "since `deinit`, only `devtwin sync` shares the board"
        yield Fault(message, None, Remedy("init"), harmless=True)
    if remote and session.log.tips() and (count := session.board.refresh().unshared):
        message = f"not synced: {counted(count, 'write')} not yet on {remote.name}"
        yield Fault(message, None, Remedy("sync"), harmless=True)


def _hook(session: Session) -> Iterator[Fault]:
    repository = session.git
    if not is_carried(repository):
        return
    remote, install = sync_remote(repository), partial(git_hooks.install, repository)
    message = "`git push` does not publish the board"
    advice = f"make this the first command in {git_hooks.pre_push_path(repository)}"
    if git_hooks.is_displaced(repository):
        yield Fault("the hook is where git does not look, or where Git LFS needs its own", install)
    elif not git_hooks.would_run(repository):
        if git_hooks.can_install(repository):
            yield Fault(message, install)
        else:
            yield Fault(f"{message}; {advice}", None, git_hooks.HOOK_LINE)
    elif remote and reach_of(repository, remote).push != Pushes.EVERY:
        message += " when the branch is not one that this clone fetches"
        yield Fault(f"{message}; {advice}", None, git_hooks.HOOK_LINE, harmless=True)


CHECKS: dict[str, Check] = {
    "locks": _locks,
    "refs": _refs,
    "blobs": _blobs,
    "checkpoint": _checkpoint,
    "refspec": _refspec,
    "hook": _hook,
}
