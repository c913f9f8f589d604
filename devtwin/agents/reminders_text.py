"""What an agent is told about a file that it has just read or edited."""

import shlex
from typing import TYPE_CHECKING

from devtwin.briefing.context import NOTICE
from devtwin.model.ids import short
from devtwin.render import lines
from devtwin.render.budget import Section, fit

if TYPE_CHECKING:
    from devtwin.agents.reminders import Reminders

MOST_BYTES = 2000


def reminders_text(due: "Reminders", *, edited: bool) -> str:
    rest = f"devtwin why {lines.title(shlex.quote(due.paths[0]))}"
    head, tail = f"devtwin has records that cite {lines.some(due.paths)}.\n{NOTICE}", ""
    if due.stale:
        one = short(due.stale[0].id) if len(due.stale) == 1 else "ID"
        tail = (
            f"\n\nIf still true: devtwin record revalidate {one}\n"
            f"If not: devtwin record supersede TITLE --target {one}"
        )
    heading = "Stale after this edit" if edited else "Stale: what they cite has changed"
    sections = [
        Section(heading, due.stale, lines.record_entry, rest),
        Section("Records", due.others, lines.record_entry, rest),
    ]
    room = MOST_BYTES - len((head + tail).encode())
    fit(sections, room)
    stale, others = map(str, sections)
    return head + stale + tail + others
