"""Logs what has reached the main line, so that clones with less history agree.

Every write does it, and a sync or a push makes a write for it if there is anything to log.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from devtwin.evidence.arrival.trailers import Trailers
from devtwin.model.errors import DevtwinError
from devtwin.store.log import FROM_GIT
from devtwin.verbs.session import Session

if TYPE_CHECKING:
    from devtwin.model.events import Event


def log_arrivals(session: Session) -> bool:
    """Make a write of them, before a sync or a push. Says whether there were any."""
    session.look_again()
    logged = False
    # Sharing goes on also where writing cannot, as with a board of a later format.
    with suppress(DevtwinError, OSError):
        logged = bool(session.board.state.highest_num) and log_for_tasks(session)
        if session.board.state.projects and any(arrived(session)):
            with session.write(in_a_project=False) as draft:
                # Asked again, since another process may have logged them meanwhile.
                draft.add(*arrived(session))
            return True
    return logged


def log_for_tasks(session: Session) -> bool:
    """A write of its own, made first, since what is closed decides what the next may do."""
    tip = None if session.branches.is_main_a_forks else session.branches.main_tip
    if not (len(session.state.cards_under_way) or (tip and Trailers(session.git, tip).pending)):
        return False
    # A sync with nothing to log has no other use for the events, which are slow to load.
    from devtwin.verbs.tasks.following import unlogged

    if not unlogged(session, tip):
        return False
    with session.write(via=FROM_GIT, in_a_project=False):
        for task_id, transition in unlogged(session, tip):
            transition(session, task_id)
    return True


def arrived(session: Session) -> Iterator["Event"]:
    """The events that the log lacks. The board is the session's, with any write under way."""
    if session.state.unlanded_checksum and not session.branches.is_main_a_forks:
        from devtwin.verbs.records.tracking import sightings

        yield from sightings(session)
