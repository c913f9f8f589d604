"""An agent's opinion of a stale record, which waits for a person to accept it."""

import re

from devtwin.model import limits
from devtwin.model.checks import require
from devtwin.model.errors import invalid
from devtwin.model.events.base import LoggedEvent
from devtwin.model.events.records import RecordEvent, RecordState
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Judgement


@frozen(kw_only=True)
class RecordDraft(RecordEvent):
    type = "record.draft"
    verdict: Judgement
    note: str
    #: A digest of the record and of the change that was judged. With any other, the draft is void.
    seen: str

    def check(self) -> None:
        require(re.fullmatch("[0-9a-f]{16}", self.seen), "digest", self.seen)
        if not self.note.strip():
            raise invalid("a verdict needs a reason; say in the note what you checked")
        limits.check_body(self.note)

    def words(self) -> list[str]:
        return ["reviewed"]

    def remark(self) -> str:
        return self.note

    def apply(self, record: RecordState, logged: LoggedEvent) -> None:
        """It changes nothing. Accepting it is another event."""
