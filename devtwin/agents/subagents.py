"""The short brief of a subagent. It holds no news, which stays the parent's."""

from devtwin.agents.reminders import applies_here, note_told
from devtwin.agents.session_memory import SessionMemory
from devtwin.briefing.context import REMINDER
from devtwin.briefing.selection import current_cards
from devtwin.model.limits import BRIEF_ITEMS
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import Task
from devtwin.model.vocabulary import Kind
from devtwin.render import lines
from devtwin.render.budget import Section, fit
from devtwin.verbs.bearing import records_for
from devtwin.verbs.session import Session

MOST_BYTES = 3000


def subagent_brief(session: Session, memory: SessionMemory) -> str | None:
    state, tasks, checker = session.state, session.tasks(), session.checker()
    held = tasks.held
    bearing = records_for(session, tasks=[card.id for card in held]) if held else []
    cards = [card for card in current_cards(state, session.project) if card.kind == Kind.CONSTRAINT]
    first = filter(None, (state.record(card.id) for card in cards[:BRIEF_ITEMS]))
    # Those that bear on the task go first.
    ranked = {record.id: record for record in [*bearing, *map(checker.labelled, first)]}
    records = list(filter(applies_here, ranked.values()))
    constraints = [record for record in records if record.kind == Kind.CONSTRAINT]
    others = [record for record in records if record.kind != Kind.CONSTRAINT]
    if not (records or held):
        return None

    def task(each: Task, _: int) -> str:
        return f"  {lines.task_line(each)}"

    unlisted = sum(card.id not in ranked for card in cards)
    sections = [
        Section(
            "Claimed by the session that you work for",
            list(map(tasks.view, held)),
            task,
            Remedy("task list", assignee="me"),
        ),
        Section(
            "Constraints",
            constraints,
            lines.record_entry,
            Remedy("record list", kind=Kind.CONSTRAINT),
            len(constraints) + unlisted,
        ),
        Section("Records for that work", others, lines.record_entry, Remedy("record list")),
    ]
    head = f"devtwin's brief for a subagent in {lines.name(session.project.id)}. {REMINDER}"
    text = head + fit(sections, MOST_BYTES - len(head.encode()))
    unsaid = {each.id for s in sections for each in s.crowded_out if isinstance(each, Record)}
    note_told(memory, (record for record in records if record.id not in unsaid))
    return text
