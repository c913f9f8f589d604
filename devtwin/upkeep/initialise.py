"""`init`: from a plain repository to a board that travels with it."""

import os
from collections.abc import Mapping

from attrs import frozen

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import is_within
from devtwin.sync import wiring
from devtwin.sync.remote import is_carried, is_local_only, sync_remote
from devtwin.transfer.readers.discovery import import_commands
from devtwin.verbs import binding
from devtwin.verbs.pilot.personal import set_preferences
from devtwin.verbs.projects.folders import onboard
from devtwin.verbs.projects.onboarding import Onboarded
from devtwin.verbs.session import Session
from devtwin.verbs.sharing import complete, connect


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
    #: Where git's pre-push hook is someone else's: the line to add, and to which file.
    hook_line: str | None
    hook_file: str | None
    preferences: dict[str, str]
    #: Commands that would import what other tools keep here.
    imports: tuple[str, ...] = ()


def init(
    session: Session, *, preferences: Mapping[str, str] | None = None, sync: bool | None = None
) -> Initialised:
    """Onboard this repository, or join its remote's board. `sync=False` keeps the board local."""
    repository, log = session.git, session.git_log
    saved = set_preferences(session.pilot, preferences) if preferences else {}
    first_time = repository.setting("devtwin.clone") is None
    if sync is None and not is_carried(repository) and not is_local_only(repository):
        sync = True  # This undoes `deinit`.
    if sync is not None:
        with log.lock():
            repository.configure("devtwin.sync", str(sync).lower())
    offline = _join(session)
    with log.lock():
        if first_time:
            repository.configure("devtwin.clone", os.urandom(8).hex())
        local_only, hooked = is_local_only(repository), True
        wiring.set_refspec(repository, sync_remote(repository))
        if local_only:
            wiring.remove_hook(repository)
        else:
            hooked = wiring.install_hook(repository)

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
    remote = sync_remote(repository)
    return Initialised(
        project=onboarded.project if onboarded else nearest.id if nearest else "",
        scope=scope,
        joined=joined,
        onboarded=onboarded,
        remote=remote and remote.name,
        local_only=local_only,
        offline=offline,
        hook_line=None if hooked else wiring.HOOK_LINE,
        hook_file=None if hooked else wiring.hook_path(repository),
        preferences=saved,
        # A board that a teammate began has been offered these already.
        imports=()
        if joined
        else import_commands(os.path.join(repository.root, folder), repository.cwd),
    )


def _join(session: Session) -> str | None:
    """Fetch the remote's board if it has one. Two boards begun apart merge at the next sync."""
    if sync_remote(session.git) is None:
        return None
    try:
        exchange = connect(session)
        complete(session, exchange, exchange.pull())
    except DevtwinError as error:
        if error.code != Code.SYNC_FAILED:
            raise
        return error.message
    return None
