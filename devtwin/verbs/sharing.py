"""Shares the board with its remote."""

from collections.abc import Collection

from devtwin.git.repository import LOG_REF, Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.store import layout
from devtwin.store.log import Tips
from devtwin.store.state import State
from devtwin.sync import git_hooks, wiring
from devtwin.sync.belonging import Consent
from devtwin.sync.exchange import Exchange
from devtwin.sync.remote import (
    HOME,
    is_carried,
    is_local_only,
    refspecs,
    required_remote,
    sync_remote,
)
from devtwin.sync.transport import Transport
from devtwin.sync.wiring import Reach, hook_advice, reach_of
from devtwin.verbs.arrivals import log_arrivals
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
    #: The remote's refs whose history still holds purged text, each with the host's reason.
    unpurged: dict[str, str]
    reach: Reach | None = None
    #: Where `git push` cannot publish by itself: the line to add, and to which file.
    hook_line: str | None = None
    hook_file: str | None = None


def connect(session: Session, *, new_url: bool = False, other_board: bool = False) -> Exchange:
    consent = Consent(first_url=True, new_url=new_url, other_board=other_board)
    remote = required_remote(session.git)
    return Exchange(session.git_log, remote, consent=consent, prompt=session.interactive)


def complete(session: Session, exchange: Exchange, tips: Tips) -> Tips:
    """After a pull, catch up, and bring the blobs that a partial clone's plain fetch left out."""
    state = session.board.state
    if _in_git(state) != tips or state.unfetched:
        state = session.board.refresh()
    return exchange.pull(again=True) if state.unfetched else tips


def _in_git(state: State) -> Tips:
    return {ref: tip for ref, tip in state.tips.items() if ref.startswith("refs/")}


def sync(session: Session, *, accept_url: bool = False, accept_board: bool = False) -> Synced:
    """Fetch, merge and push, until this clone and the remote hold the same board."""
    repository, log = session.git, session.git_log
    if session.is_agent and (accept_url or accept_board):
        raise DevtwinError(
            Code.NEEDS_A_PERSON,
            "only a person can send the board to a new place, or merge it with another",
            remedy=Remedy("sync", accept_url=accept_url, accept_board=accept_board),
        )
    was_wired, home = wiring.is_wired(repository), repository.setting(HOME)
    exchange = connect(session, new_url=accept_url, other_board=accept_board)
    state = session.board.refresh()
    before, shared_before = state.tips, set(state.shared_nums)
    tips = complete(session, exchange, exchange.start(_in_git(state)))
    tips = log.tips() if log_arrivals(session) else tips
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
    newly_shared, reach = is_carried(repository) and not was_wired, None
    if is_carried(repository):
        if newly_shared or not wiring.has_refspec(repository, remote):
            with log.lock():
                (wiring.wire if newly_shared else wiring.set_refspec)(repository, remote)
        if newly_shared or (accept_url and home != repository.setting(HOME)):
            reach = reach_of(repository, remote)
    came = session.log.added(after.values(), before.values())
    return Synced(
        remote.name,
        remote.ref,
        sum(layout.is_entry(file.path) for file in came),
        len(exchange.sent),
        newly_shared,
        _newly_ambiguous(session.state, shared_before),
        _count_conflicts(session) if came else 0,
        exchange.unpurged,
        reach,
        *hook_advice(repository, reach),
    )


def _newly_ambiguous(state: State, before: Collection[str]) -> list[str]:
    new = [ids for num, ids in state.shared_nums.items() if num not in before]
    cards = filter(None, (state.task(each) for ids in new for each in ids))
    return [state.ref(card) for card in sorted(cards, key=lambda card: (card.num, card.id))]


def _count_conflicts(session: Session) -> int:
    from devtwin.briefing.conflicts import conflicts

    try:
        return len(conflicts(session.tasks()))
    except DevtwinError:  # The board syncs whole, also from a folder that is in no project.
        return 0


def push_along(
    session: Session, pushed_to: str, pushed_refs: list[str], *, again: bool = False
) -> int:
    """The hook's work: publish, if this push goes to the board's own remote.

    `pushed_to` is a remote's name, or that of one of its branches, such as `origin/main`.
    `again` is after a push that has published already: only now is it sure what main has got.
    """
    repository, log = session.git, session.git_log
    remote = sync_remote(repository)
    if not remote or remote.ref in pushed_refs or not wiring.is_wired(repository):
        return 0
    log.lock_wait = _HOOK_SECONDS / 2
    exchange = Exchange(log, remote, seconds=_HOOK_SECONDS)
    if not f"{pushed_to}/".startswith(f"{remote.name}/"):
        exchange.purge_own_offers()
    elif LOG_REF in (tips := log.keep(_in_git(session.board.refresh()))):
        if (logged := log_arrivals(session)) or not again:
            exchange.publish(exchange.start_offline(log.tips() if logged else tips))
    if exchange.unpurged:
        raise DevtwinError(
            Code.REF_REFUSED,
            f"{', '.join(exchange.unpurged)} still has purged text in its history",
            remedy=Remedy("sync"),
        )
    return len(exchange.sent)


def fetch_along(repository: Repository, branch: str) -> None:
    """Do what the refspec would have, had `git pull origin main` not named its branch."""
    remote = sync_remote(repository)
    is_the_boards = remote and branch.startswith(f"{remote.name}/")
    if remote and is_the_boards and (remote.name, remote.refspec) in refspecs(repository):
        Transport(repository, remote.name, seconds=_HOOK_SECONDS).fetch(remote)


def deinit(session: Session) -> dict[str, object]:
    """Remove the refspec and the hooks. The board stays, and `init` brings both back."""
    repository = session.git
    with session.git_log.lock():
        if wiring.is_wired(repository) or git_hooks.would_run(repository):
            # Else the next `sync` or `doctor --fix` would put them back.
            if not is_local_only(repository):
                repository.configure("devtwin.sync", "manual")
        wiring.unwire(repository)
    return {"kept": LOG_REF}
