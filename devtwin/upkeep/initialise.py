"""`init`: from a plain repository to a board that travels with it."""

import os
from collections.abc import Mapping

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import is_within
from devtwin.model.values import frozen
from devtwin.sync import wiring
from devtwin.sync.belonging import Belonging, Consent, identify
from devtwin.sync.remote import is_carried, is_local_only, sync_remote, usual_remote_name
from devtwin.sync.wiring import Reach, hook_advice, reach_of
from devtwin.transfer.readers.discovery import import_commands
from devtwin.verbs import binding
from devtwin.verbs.joining import fetch_board, name_clone, upstream_has_a_board
from devtwin.verbs.pilot.personal import set_preferences
from devtwin.verbs.projects import Onboarded, onboard
from devtwin.verbs.session import Session


@frozen(kw_only=True)
class Initialised:
    project: str
    scope: str
    #: The board was already on the remote, and this clone now has it.
    joined: bool
    onboarded: Onboarded | None
    #: Who can read this remote can read the board. None while it stays local.
    remote: str | None
    local_only: bool
    #: Why the remote could not be asked for its board.
    offline: str | None
    #: None while the board stays local, or the remote's URL is new to it.
    reach: Reach | None
    #: Where `git push` cannot publish by itself: the line to add, and to which file.
    hook_line: str | None
    hook_file: str | None
    preferences: dict[str, str]
    #: Commands that would import what other tools keep here.
    imports: tuple[str, ...] = ()
    #: The remote `upstream` has a board, and this clone uses another remote's.
    board_upstream: bool = False


def init(
    session: Session, *, preferences: Mapping[str, str] | None = None, sync: bool | None = None
) -> Initialised:
    """Onboard this repository, or join its remote's board. `sync=False` keeps the board local."""
    repository, log = session.git, session.git_log
    saved = set_preferences(session.pilot, preferences) if preferences else {}
    first_time = repository.setting("devtwin.clone") is None
    if sync is None and not is_carried(repository) and not is_local_only(repository):
        sync = True  # This undoes `deinit`.
    goes_public = sync and is_local_only(repository)
    if sync is not None:
        with log.lock():
            repository.configure("devtwin.sync", str(sync).lower())
    is_new = not session.log.tips()
    if goes_public:
        _may_publish(session)
    offline = _join(session)
    remote, local_only = sync_remote(repository), is_local_only(repository)
    with log.lock():
        name_clone(session)
        if local_only:
            wiring.unwire(repository)
        else:
            wiring.wire(repository, remote)
    reach = reach_of(repository, remote) if remote and _may_publish(session) else None
    hook_line, hook_file = hook_advice(repository, reach)

    projects = session.board.refresh().projects
    scope = session.scope or binding.usual_scope(repository, projects)
    scoped = [each for each in projects if each.scope == scope]
    here = [each for each in scoped if is_within(repository.folder, each.path)]
    nearest = max(here or scoped, key=lambda each: len(each.path), default=None)
    onboarded, folder = None, nearest.path if nearest and here else ""
    # A newcomer's checkout may be an old branch, whose README should not replace the team's.
    if joined := first_time and nearest is not None:
        binding.remember_scope(repository, scope)
    else:
        onboarded = onboard(session, scope=scope, folder=folder)
    if is_new and not projects:
        identify(log, usual_remote_name(repository))
        session.board.refresh()
    return Initialised(
        project=onboarded.project if onboarded else nearest.id if nearest else "",
        scope=scope,
        joined=joined,
        onboarded=onboarded,
        remote=remote and remote.name,
        local_only=local_only,
        offline=offline,
        reach=reach,
        hook_line=hook_line,
        hook_file=hook_file,
        preferences=saved,
        board_upstream=not local_only and upstream_has_a_board(session),
        # A board that a teammate began has been offered these already.
        imports=()
        if joined
        else import_commands(os.path.join(repository.root, folder), repository.cwd),
    )


def _may_publish(session: Session) -> bool:
    """`init` names the board's first remote, but never moves it to another URL."""
    remote, consent = sync_remote(session.git), Consent(first_url=True)
    return remote is not None and Belonging(session.git_log, remote.name, consent).may_publish()


def _join(session: Session) -> str | None:
    """Fetch the remote's board if it has one. Two boards begun apart merge at the next sync."""
    try:
        fetch_board(session)
    except DevtwinError as error:
        if error.code != Code.SYNC_FAILED:
            raise
        return error.message
    return None
