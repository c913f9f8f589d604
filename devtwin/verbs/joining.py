"""Brings the board that a remote already has into a clone that has none."""

import os
import time
from contextlib import suppress

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import DevtwinError, explained
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.store.erasing import read_notes, save_notes
from devtwin.sync import urls, wiring
from devtwin.sync.exchange import Exchange
from devtwin.sync.remote import Remote, has_joined, is_carried, remote_names, sync_remote
from devtwin.sync.transport import Transport
from devtwin.verbs import binding
from devtwin.verbs.session import Session
from devtwin.verbs.sharing import complete

_LAST_LOOK = "looked.json"
# A remote that did not answer must not hold up every session that starts meanwhile.
_RETRY_SECONDS = 600


@frozen
class Joined:
    """With neither `joined` nor a `problem`, there is no board to join."""

    joined: bool = False
    problem: str | None = None
    remedy: str | None = None


def _candidates(session: Session) -> list[Remote]:
    """The board's remote and, in a clone of a fork that has no board yet, `upstream`."""
    repository, remotes = session.git, [sync_remote(session.git)]
    is_free = not repository.setting("devtwin.remote") and not session.git_log.tips()
    if is_free and "upstream" in remote_names(repository):
        remotes.append(sync_remote(repository, "upstream"))
    return list(dict.fromkeys(filter(None, remotes)))


def fetch_board(session: Session, *, seconds: float | None = None) -> bool:
    """Fetch from the first remote that has a board, and say whether one has."""
    repository, log = session.git, session.git_log
    end = seconds and time.monotonic() + seconds
    for remote in _candidates(session):
        left = end - time.monotonic() if end else None
        exchange = Exchange(
            log, remote, seconds=left, prompt=session.interactive, unattended=bool(seconds)
        )
        if exchange.remote.tracking_ref in complete(session, exchange, exchange.pull()):
            usual = sync_remote(repository)
            if not usual or usual.name != remote.name:
                with log.lock():
                    repository.configure("devtwin.remote", remote.name)
            return True
    return False


def upstream_has_a_board(session: Session) -> bool:
    """One that this clone does not use, as when a fork got that remote after `init`."""
    repository, remote = session.git, sync_remote(session.git)
    is_free = remote and remote.name != "upstream" and not repository.setting("devtwin.remote")
    if is_free and "upstream" in remote_names(repository):
        with suppress(DevtwinError):
            return bool(Transport(repository, "upstream", seconds=5).list_refs(LOG_REF))
    return False


def name_clone(session: Session) -> None:
    """Agents in two clones at one path are told apart by this."""
    if session.git.setting("devtwin.clone") is None:
        session.git.configure("devtwin.clone", os.urandom(8).hex())


def join(session: Session, seconds: float = 5) -> Joined:
    """Join the remote's board, unattended. It never prompts, publishes, or starts a board."""
    repository, log = session.git, session.git_log
    if not is_carried(repository) or (LOG_REF in log.tips() and has_joined(repository)):
        return Joined()
    places = [urls.fetch_place(repository, remote.name) for remote in _candidates(session)]
    last = read_notes(log, _LAST_LOOK)
    is_due = last.get("problem") and abs(time.time() - last.get("time", 0)) >= _RETRY_SECONDS
    if not places or (last.get("places") == places and not is_due):
        return _not_joined(last.get("problem") if places else None)
    patience, log.lock_wait = log.lock_wait, seconds
    try:
        if fetch_board(session, seconds=seconds):
            _settle_in(session)
            return Joined(joined=True)
        problem = None
    except (DevtwinError, OSError) as error:
        failure = explained(error)
        cause = failure.details.get("cause", failure.message)
        problem = f"could not look for this repository's board ({cause})"
    finally:
        log.lock_wait = patience
    with suppress(OSError):
        save_notes(log, _LAST_LOOK, {"places": places, "problem": problem, "time": time.time()})
    return _not_joined(problem)


def _not_joined(problem: str | None) -> Joined:
    return Joined(problem=problem, remedy=Remedy("init") if problem else None)


def _settle_in(session: Session) -> None:
    repository, projects = session.git, session.board.refresh().projects
    with session.git_log.lock():
        name_clone(session)
        wiring.wire(repository, sync_remote(repository))
        scope = session.scope or binding.usual_scope(repository, projects)
        if any(project.scope == scope for project in projects):
            binding.remember_scope(repository, scope)
    session.look_again()
