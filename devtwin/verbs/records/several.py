"""One action on several records: all of them or none."""

from collections.abc import Callable, Sequence
from typing import Any

from devtwin.model.errors import invalid
from devtwin.verbs.lookup import find_record
from devtwin.verbs.page import Page
from devtwin.verbs.records import recording, restoring, revalidation
from devtwin.verbs.records.viewing import RecordDetail, show_record
from devtwin.verbs.session import Session

ACTIONS: dict[str, Callable[..., RecordDetail]] = {
    "confirm": recording.confirm,
    "dispute": recording.dispute,
    "retire": recording.retire,
    "revalidate": revalidation.revalidate,
    "restore": restoring.restore,
    "promote": restoring.promote,
}


def update_records(
    session: Session, /, action: str, records: Sequence[str], **arguments: Any
) -> Page[RecordDetail]:
    """`action` is the name of a verb for one record, and the arguments are that verb's."""
    if action not in ACTIONS or isinstance(records, str):
        raise invalid(f"give one of {', '.join(ACTIONS)}, and a list of records")
    step = ACTIONS[action].__wrapped__  # type: ignore[attr-defined]
    with session.write():
        chosen = dict.fromkeys(find_record(session, each).id for each in records)
        if len(chosen) > 1 and (arguments.get("sources") or arguments.get("expect_hash")):
            raise invalid("a source or a hash belongs to one record; name only that one")
        done = [step(session, each, **arguments) for each in chosen]
    return Page([show_record(session, each) for each in done], len(done))
