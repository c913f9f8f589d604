"""Gets `check` the board in a checkout where nobody has run `init`, as in CI."""

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import DevtwinError
from devtwin.sync.remote import has_joined, is_carried
from devtwin.verbs.session import Session


def fetch_unless_joined(session: Session) -> None:
    """It adds no hook and no refspec, and publishes nothing."""
    repository = session.git
    if has_joined(repository) or not is_carried(repository):
        return
    from devtwin.verbs.joining import fetch_board

    try:
        fetch_board(session)
    except DevtwinError:
        # An earlier step may have fetched it with credentials that this one lacks.
        subject = repository.run("for-each-ref", "--format=%(subject)", LOG_REF).out
        if not subject or "moved to" in subject:
            raise
    session.board.refresh()
