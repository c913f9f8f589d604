"""A claim that looks lapsed may come from a wrong clock. `claim --sync` trusts only its own."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from glob import escape, glob

from devtwin.git.repository import TRACKING_PREFIX
from devtwin.model.task import CLAIM_IDLE, MOST_SKEW, Hold, TaskCard
from devtwin.model.times import stamp
from devtwin.store.locking import replace_file
from devtwin.verbs.session import Session


class LapseDoubts:
    """Make it before fetching: what the fetch brings was pushed after the one before."""

    def __init__(self, session: Session) -> None:
        self._session, self._path = session, session.git.local_file("claims-seen.json")
        self._now = session.clock()
        fetched = os.path.join(escape(session.git.location.common_dir), TRACKING_PREFIX, "**/log")
        self._last_news = self._now
        with suppress(OSError, ValueError):
            latest = max(map(os.path.getmtime, glob(fetched, recursive=True)))
            self._last_news = min(self._now, datetime.fromtimestamp(latest, UTC))

    def claim_on(self, card: TaskCard) -> Hold | None:
        """Another's synced claim that has lapsed by its own time, but not for certain."""
        logged = self._session.state.task(card.id)
        hold = None if card.hold or logged is None else logged.hold
        if hold is None or not hold.synced or hold.can_be_ended_by(self._session.actor):
            return None
        # Without this bound, clones that live for less than a day would never see one lapse.
        if hold.active_at < stamp(self._now - MOST_SKEW) or self._session.tasks().is_orphaned(hold):
            return None
        return hold if self._first_seen(card, hold) > stamp(self._now - CLAIM_IDLE) else None

    def _first_seen(self, card: TaskCard, hold: Hold) -> str:
        seen: dict[str, str] = {}
        with suppress(OSError, ValueError, AttributeError), open(self._path, "rb") as file:
            seen = {key: str(time) for key, time in json.load(file).items()}
        if (key := f"{card.id} {hold.active_at}") not in seen:
            under_way = self._session.state.cards_under_way
            seen = {each: time for each, time in seen.items() if each.split()[0] in under_way}
            seen[key] = stamp(self._last_news)
            with suppress(OSError):
                replace_file(self._path, [json.dumps(seen).encode()])
        return seen[key]
