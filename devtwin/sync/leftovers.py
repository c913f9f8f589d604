"""Carries a purge to the remote's other copies of the board.

Those are refs that the board has moved away from, offers, and what `git push --mirror` left.
"""

import os
from contextlib import suppress

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError
from devtwin.store import erasing
from devtwin.store.git_log import GitLog
from devtwin.store.tombstones import Erased
from devtwin.sync import offers
from devtwin.sync.remote import is_ref
from devtwin.sync.transport import OvertakenError, Transport

_DUE = "other-refs-to-purge"


class Leftovers:
    def __init__(self, log: GitLog, transport: Transport) -> None:
        self._log, self._transport = log, transport
        #: Purged files as they were, which show what an offer may have copied from them.
        self._originals: dict[str, bytes] = {}

    def note_purge(self) -> None:
        erasing.save_notes(self._log, _DUE, {})

    def read_originals(self, ref: str, tip: str) -> None:
        """Call this before the remote's board is replaced, since no one else has them."""
        log = self._log
        if self._transport.list_refs(f"refs/heads/*{offers.NAME}*"):
            with log.lock():
                erasing.before_fetching(log, tip)
                self._transport.fetch_objects(ref)
                purged = erasing.in_history(log, erasing.erased_at(log, log.tips()), [tip])
                self._originals |= offers.contents(log, list(purged))
                erasing.sweep_fetched(log, [tip])

    def purge(self, board_ref: str) -> dict[str, str]:
        """Returns the refs that keep purged text, each with the reason."""
        log, transport, refused = self._log, self._transport, {}
        if not os.path.exists(due := log.repository.local_file(_DUE)):
            return {}
        tips = {
            ref: tip
            for ref, tip in transport.list_refs("*devtwin*").items()
            if is_ref(ref) and ref != board_ref and not ref.startswith("refs/tags/")
        }
        transport.fetch_objects(*tips)
        for ref, tip in tips.items():
            try:
                if commit := self._replacement(tip):
                    transport.push(ref, commit, tip, lease=tip)
            except OvertakenError:
                refused[ref] = "someone pushed to it meanwhile"
            except DevtwinError as error:
                if error.code != Code.REF_REFUSED:
                    raise
                refused[ref] = str(error.details["cause"])
        log.kept_tips()  # This removes the purged blobs that came with them.
        if not refused:
            with suppress(FileNotFoundError):
                os.remove(due)
        return refused

    def _replacement(self, tip: str) -> str | None:
        """A first commit without the purged text. None if the tip has none, or is not ours."""
        log, local = self._log, self._log.tips()[LOG_REF]
        subject, erased = erasing.subject_of(log, tip), erasing.erased_at(log, {LOG_REF: local})
        if subject is None or not log.is_board(tip):
            return None
        is_offer = subject == offers.SUBJECT
        files = offers.contents(log, log.added([tip] if is_offer else [tip, local], ()))
        if is_offer and self._originals:
            files |= self._rewritten(files, offers.contents(log, log.added([local], ())), erased)
        if not (copies := erasing.in_history(log, erased, [tip])):
            return None
        with log.lock():
            erasing.begin(log, (file.id for file in copies))
        kept = {path: data for path, data in files.items() if path not in erased}
        return offers.new_commit(log, kept, [], subject)

    def _rewritten(
        self, offer: dict[str, bytes], board: dict[str, bytes], erased: Erased
    ) -> dict[str, bytes]:
        """What its author's clone will make of an offer's writes, once it meets the purges."""
        from devtwin.store.replay import replay

        purges = {
            name: offer.keys() - board.keys()
            for name, tombstone in erased.tombstones.items()
            if name not in offer and not self._originals.keys().isdisjoint(tombstone.files)
        }
        added = replay(board | self._originals | offer, erased, purges)
        return added | {name: board[name] for name in purges}
