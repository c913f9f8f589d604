"""review."""

import sys
from collections import Counter
from collections.abc import Sequence

from devtwin import posix
from devtwin.cli import options
from devtwin.cli.call import Call, UsageError, print_text, style_of
from devtwin.cli.command import command
from devtwin.model.errors import DevtwinError
from devtwin.model.record import Record
from devtwin.model.vocabulary import Judgement
from devtwin.render import lines
from devtwin.render.records import record_text
from devtwin.render.review import heading, item_text, review_text
from devtwin.render.style import error_text
from devtwin.verbs.page import Page
from devtwin.verbs.records import reviewing
from devtwin.verbs.records.reviewing import Review, ReviewItem
from devtwin.verbs.records.viewing import RecordDetail
from devtwin.verbs.session import Session

_VERDICTS = {"y": Judgement.HOLDS, "n": Judgement.OBSOLETE}


@command("review", "review", "review --text")
@options.argument("records", "[ID]...")
@options.flag("--accept", "Carry out the drafted verdicts on those records, and confirm proposals.")
@options.flag("--text", "Print it all and ask nothing, as when the output is not a terminal.")
@options.paging()
def review(call: Call, records: tuple[str, ...], accept: bool, text: bool, **paging: int) -> None:
    """Go through the stale records by the commit that caused it, and through proposals.

    At a terminal, one key settles a record, and its capital all that are left of the group.
    """
    if accept != bool(records):
        raise UsageError("--accept takes the ids that `devtwin review --text` prints")
    if accept:
        call.show(reviewing.accept_verdicts(call.session, records), _outcome)
        return
    found = reviewing.review(call.session, **paging)
    is_person = sys.stdin.isatty() and sys.stdout.isatty() and not call.session.is_agent
    if text or call.as_json or not (is_person and found.groups):
        call.show(found, review_text)
        return
    with style_of(sys.stdout):
        settled = _go_through(call.session, found)
        left = found.total - settled.total()
        counts = [f"{count} {what}" for what, count in settled.items()]
        _say(f"\n{', '.join([*counts, f'{left} left'])}.")
        if found.suggestions:
            _say("\n" + review_text(Review([], 0, None, found.suggestions)))


def _outcome(done: Page[RecordDetail]) -> str:
    return "\n".join(f"{_became(r).capitalize()} {lines.record_line(r)}" for r in done.items)


def _became(record: Record) -> str:
    return "kept" if record.live else record.standing


def _say(text: str) -> None:
    print_text(text, sys.stdout)


def _go_through(session: Session, found: Review) -> Counter[str]:
    settled: Counter[str] = Counter()
    for group in found.groups:
        # The whole group is on the screen before a capital can judge it.
        shown: set[str] = set()
        _say("\n".join(["", heading(group), *(item_text(each, shown) for each in group.items)]))
        waiting = list(group.items)
        while waiting:
            key = _ask(session, waiting)
            if key in "qQ":
                return settled
            count = len(waiting) if key.isupper() else 1
            chosen, waiting = waiting[:count], waiting[count:]
            if key not in "sS":
                settled.update(map(_became, _settle(session, chosen, key.lower())))
    return settled


def _ask(session: Session, waiting: Sequence[ReviewItem]) -> str:
    item = waiting[0]
    keys = {"y": "holds", "n": "retire", "a": "as drafted", "d": "whole diff", "s": "skip"}
    if not (item.draft or item.successor):
        del keys["a"]
    legend = ", ".join(f"{key} {meaning}" for key, meaning in keys.items())
    rest = f"; a capital for all {len(waiting)}" if waiting[1:] else ""
    while True:
        _say(f"{lines.record_line(item.record)}\n  {legend}, q quit{rest}")
        key = "?"
        while key.lower() not in (*keys, "q"):
            key = posix.read_key() or "q"
        if key not in "dD":
            return key
        _say(record_text(item.record, session.clock()))


def _settle(session: Session, items: Sequence[ReviewItem], key: str) -> list[RecordDetail]:
    items = [item for item in items if key != "a" or item.has_verdict]
    records, seen = [item.record.id for item in items], [item.seen for item in items]
    session.look_again()
    try:
        if key == "a":
            done = reviewing.accept_verdicts(session, records, seen=seen)
        else:
            done = reviewing.judge(session, records, verdict=_VERDICTS[key], seen=seen)
    except DevtwinError as error:
        _say(error_text(error))
        return []
    _say(_outcome(done))
    return done.items
