"""Carries a purge to the remote's other copies of the board.

Those are refs that the board has moved away from, offers, and what `git push --mirror` left.
"""

import os
from contextlib import suppress

from devtwin.git.objects import NewObjects
from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError
from devtwin.store import erasing
from devtwin.store.git_log import COMMIT_PREFIX, GitLog
from devtwin.store.locking import replace_file
from devtwin.store.tombstones import Erased
from devtwin.sync.offers import is_offer
from devtwin.sync.remote import Remote, is_ref
from devtwin.sync.transport import OvertakenError, Transport

_DUE = "other-refs-to-purge"


def note_purge(log: GitLog) -> None:
    replace_file(log.repository.local_file(_DUE), [])


def purge(log: GitLog, transport: Transport, board: Remote) -> dict[str, str]:
    """Returns the refs that keep purged text, each with the reason."""
    if not os.path.exists(due := log.repository.local_file(_DUE)):
        return {}
    erased, listed = erasing.erased_at(log, log.tips()), transport.list_refs("*devtwin*")
    tips = {ref: tip for ref, tip in listed.items() if is_ref(ref) and _may_be_ours(ref, board)}
    if tips:
        transport.fetch_objects(list(tips))
    refused: dict[str, str] = {}
    for ref, tip in tips.items():
        is_ours = erasing.subject_of(log, tip).startswith(COMMIT_PREFIX) and log.is_board(tip)
        if is_ours and erasing.in_history(log, erased, [tip]):
            erasing.sweep_again(log, [tip])
            try:
                transport.push_to(ref, _without(log, tip, erased), tip, lease=tip)
            except OvertakenError:
                refused[ref] = "someone pushed to it meanwhile"
            except DevtwinError as error:
                if error.code != Code.REF_REFUSED:
                    raise
                refused[ref] = str(error.details["cause"])
    log.kept_tips()
    if not refused:
        with suppress(FileNotFoundError):
            os.remove(due)
    return refused


def _may_be_ours(ref: str, board: Remote) -> bool:
    return ref != board.ref and not ref.startswith("refs/tags/")


def _without(log: GitLog, tip: str, erased: Erased) -> str:
    """A first commit with the tip's other files."""
    sources = [tip] if is_offer(log, tip) else [tip, log.tips()[LOG_REF]]
    files = sorted(file for file in log.added(sources, ()) if file.path not in erased)
    subject, new = erasing.subject_of(log, tip).removeprefix(COMMIT_PREFIX), NewObjects(log.objects)
    commit = log.commit(new, [], log.winners([], files), [], subject)
    with log.lock():
        new.save()
    return commit
