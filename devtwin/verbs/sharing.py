"""Shares the board with its remote."""

from contextlib import suppress

from attrs import frozen

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import DevtwinError
from devtwin.store import layout, wiring
from devtwin.store.exchange import Exchange
from devtwin.store.remote import Remote, refspecs, required_remote, sync_remote
from devtwin.verbs.session import Session

_HOOK_SECONDS = 10


@frozen
class Synced:
    remote: str
    ref: str
    #: How many writes came, and how many went.
    received: int
    sent: int
    #: Plain git was only now set up to carry the board to and from this remote.
    newly_shared: bool


def connect(session: Session, *, seconds: float | None = None) -> Exchange:
    """An exchange with the board's remote, which from now on plain git fetches from too."""
    repository, log = session.git, session.git_log
    remote = required_remote(repository)
    # Only a clone that has never seen the remote's board needs to ask where it is.
    if not repository.setting("devtwin.remoteref") and remote.tracking_ref not in log.tips():
        ref = Exchange(log, remote, seconds=seconds, prompt=session.interactive).discover()
        if ref and ref != remote.ref:
            repository.configure("devtwin.remoteRef", ref)
            remote = Remote(remote.name, ref)
    wiring.set_refspec(repository, remote)
    return Exchange(log, remote, seconds=seconds, prompt=session.interactive)


def sync(session: Session, *, seconds: float | None = None) -> Synced:
    """Fetch, merge and push, until this clone and the remote hold the same board."""
    repository, log = session.git, session.git_log
    before, was_wired = log.tips(), bool(refspecs(repository))
    exchange = connect(session, seconds=seconds)
    if not was_wired:
        wiring.install_hook(repository)
    tips = exchange.pull()
    exchange.forget_other_remotes(tips)
    if session.board.refresh().unfetched:
        tips = exchange.pull(again=True)
    sent = exchange.publish(tips)
    after = session.board.refresh().tips
    if not after:
        raise DevtwinError(
            "PROJECT_UNBOUND",
            f"Neither this clone nor {exchange.remote.name} has a board",
            reason="not-onboarded",
            remedy="devtwin init",
        )
    came = log.added(after.values(), before.values())
    received = sum(layout.is_entry(file.path) for file in came)
    return Synced(exchange.remote.name, exchange.remote.ref, received, sent, not was_wired)


def push_along(session: Session, remote_name: str, pushed_refs: list[str]) -> int:
    """The pre-push hook's work: publish, if this push goes to the board's own remote."""
    repository, log = session.git, session.git_log
    remote = sync_remote(repository)
    if remote is None or remote.name != remote_name or remote.ref in pushed_refs:
        return 0
    # Until `init` or `sync` has said who can read it, the board goes nowhere.
    if remote.name not in dict(refspecs(repository)):
        return 0
    log.lock_wait = _HOOK_SECONDS / 2
    exchange = Exchange(log, remote, seconds=_HOOK_SECONDS)
    tips = log.tips()
    if tips.get(LOG_REF) in (None, tips.get(remote.tracking_ref)):
        return 0
    return exchange.publish(exchange.merge())


def deinit(session: Session) -> dict[str, object]:
    """Remove the refspec and the hook. The board stays, and `init` brings both back."""
    with suppress(DevtwinError):
        session.git_log.merge()
    wiring.set_refspec(session.git, None)
    wiring.remove_hook(session.git)
    return {"kept": LOG_REF}
