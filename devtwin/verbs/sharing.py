"""Shares the board with its remote."""

from collections.abc import Collection

from attrs import frozen

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.store import layout
from devtwin.store.log import Tips
from devtwin.store.state import State
from devtwin.sync import wiring
from devtwin.sync.exchange import Exchange
from devtwin.sync.remote import is_carried, is_local_only, refspecs, required_remote, sync_remote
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
    #: Numbers that two tasks now share, as the refs that tell them apart.
    shared_numbers: list[str]
    conflicts: int
    #: Where git's pre-push hook is someone else's: the line to add, and to which file.
    hook_line: str | None = None
    hook_file: str | None = None


def connect(session: Session) -> Exchange:
    return Exchange(session.git_log, required_remote(session.git), prompt=session.interactive)


def complete(session: Session, exchange: Exchange, tips: Tips) -> Tips:
    """After a pull, bring the blobs that a plain fetch into a partial clone left out."""
    return exchange.pull(again=True) if session.board.refresh().unfetched else tips


def sync(session: Session) -> Synced:
    """Fetch, merge and push, until this clone and the remote hold the same board."""
    repository, log = session.git, session.git_log
    exchange = connect(session)
    before, shared_before = session.board.refresh().tips, set(session.state.shared_nums)
    tips = complete(session, exchange, exchange.start())
    exchange.publish(tips)
    exchange.forget_other_remotes(tips)
    remote, after = exchange.remote, session.board.refresh().tips
    if LOG_REF not in after:
        raise DevtwinError(
            Code.PROJECT_UNBOUND,
            f"Neither this clone nor {remote.name} has a board",
            reason="not-onboarded",
            remedy=Remedy("init"),
        )
    # Only now, so that git never starts to publish the board without this command saying so.
    newly_shared = is_carried(repository) and not refspecs(repository)
    hooked = True
    if is_carried(repository) and refspecs(repository) != [(remote.name, remote.refspec)]:
        with log.lock():
            wiring.set_refspec(repository, remote)
            hooked = not newly_shared or wiring.install_hook(repository)
    came = log.added(after.values(), before.values())
    return Synced(
        remote.name,
        remote.ref,
        sum(layout.is_entry(file.path) for file in came),
        len(exchange.sent),
        newly_shared,
        _newly_ambiguous(session.state, shared_before),
        _count_conflicts(session) if came else 0,
        None if hooked else wiring.HOOK_LINE,
        None if hooked else wiring.hook_path(repository),
    )


def _newly_ambiguous(state: State, before: Collection[str]) -> list[str]:
    new = [ids for num, ids in state.shared_nums.items() if num not in before]
    cards = filter(None, (state.task(each) for ids in new for each in ids))
    return [state.ref(card) for card in sorted(cards, key=lambda card: (card.num, card.id))]


def _count_conflicts(session: Session) -> int:
    from devtwin.briefing.conflicts import conflicts

    try:
        return len(conflicts(session.tasks(), session.identity))
    except DevtwinError:  # The board syncs whole, also from a folder that is in no project.
        return 0


def push_along(session: Session, remote_name: str, pushed_refs: list[str]) -> int:
    """The pre-push hook's work: publish, if this push goes to the board's own remote."""
    repository, log = session.git, session.git_log
    remote = sync_remote(repository)
    if remote is None or remote.name != remote_name or remote.ref in pushed_refs:
        return 0
    # Until `init` or `sync` has said who can read it, the board goes nowhere.
    if remote.name not in dict(refspecs(repository)) or LOG_REF not in log.tips():
        return 0
    log.lock_wait = _HOOK_SECONDS / 2
    exchange = Exchange(log, remote, seconds=_HOOK_SECONDS)
    exchange.publish(exchange.start_offline())
    return len(exchange.sent)


def deinit(session: Session) -> dict[str, object]:
    """Remove the refspec and the hook. The board stays, and `init` brings both back."""
    repository = session.git
    with session.git_log.lock():
        if refspecs(repository) or wiring.has_hook(repository):
            # Else the next `sync` or `doctor --fix` would put them back.
            if not is_local_only(repository):
                repository.configure("devtwin.sync", "manual")
        wiring.set_refspec(repository, None)
        wiring.remove_hook(repository)
    return {"kept": LOG_REF}
