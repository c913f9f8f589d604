"""Questions: tasks that wait for an answer."""

from collections.abc import Sequence

from attrs import evolve

from devtwin.briefing.tasks import is_question
from devtwin.model import limits
from devtwin.model.errors import invalid
from devtwin.model.events import TaskEdit
from devtwin.model.events.tasks import fold_task
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip, one_line
from devtwin.model.vocabulary import QUESTION_TAG, RecordStatus, TaskStatus
from devtwin.verbs import cursors
from devtwin.verbs.lookup import find_task
from devtwin.verbs.records import origins
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.detail import TaskDetail, show_task
from devtwin.verbs.tasks.editing import new_comment, new_task
from devtwin.verbs.tasks.transitions import Move, transition
from devtwin.verbs.writing import writes


@writes(show_task)
def ask(
    session: Session,
    text: str,
    *,
    body: str = "",
    priority: str | None = None,
    tags: Sequence[str] = (),
    assignee: str | None = None,
    blocks: Sequence[str | int] = (),
) -> str:
    """`blocks` names the tasks that cannot go on until it is answered."""
    blocked = [find_task(session, task) for task in blocks]
    cursors.start(session)
    title = _shortened(text)
    body = body if title == one_line(text) else f"{text}\n\n{body}".strip()
    question = new_task(
        session, title, body=body, priority=priority, tags=[*tags, QUESTION_TAG], assignee=assignee
    )
    session.draft.add(*(TaskEdit(id=card.id, add_blockers=(question,)) for card in blocked))
    return question


def _shortened(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= limits.TITLE_CHARACTERS else line[:200].rstrip() + "…"


def answer_step(
    session: Session,
    task: str | int,
    text: str,
    *,
    decision: bool | None = None,
    confirm: bool = False,
) -> str:
    card = find_task(session, task)
    if not is_question(card):
        remedy = Remedy("task comment", task=session.state.typed_ref(card), text="TEXT")
        raise invalid(f"{session.state.ref(card)} is not a question", remedy=remedy)
    folded = fold_task(session.state.history(card.id))
    assert folded
    session.draft.add(new_comment(card.id, text, corrects=tuple(folded.answers)))
    transition(session, card.id, Move(TaskStatus.DONE))
    if decision is None:
        # A decision that was made of an earlier answer must not outlive it.
        earlier = origins.latest(session.state, origins.of_answer(card.id))
        decision = earlier is not None and earlier.live
    if decision:
        from devtwin.verbs.records.recording import record_answer

        body = _with_options(text, folded.body)
        status = RecordStatus.CONFIRMED if confirm else RecordStatus.OBSERVED
        record_answer(session, card, body, status)
    return card.id


def _with_options(text: str, asked: str) -> str:
    """An answer such as "B" means nothing without the question's text."""
    lead = f"{text.rstrip()}\n\nThe question was:\n\n"
    room = limits.BODY_BYTES - limits.byte_length(lead)
    return lead + clip(asked.strip(), room) if asked.strip() and room > 100 else text


def answer(
    session: Session,
    task: str | int,
    text: str,
    *,
    decision: bool | None = None,
    confirm: bool = False,
) -> TaskDetail:
    """Answer and close a question. With `decision`, `records` holds the record made of it.

    Unless `decision` is False, a new answer also replaces the decision made of an earlier one.
    """
    with session.write() as draft:
        before = len(draft.events)
        task_id = answer_step(session, task, text, decision=decision, confirm=confirm)
        made = [event.id for event in draft.events[before:] if event.type == "record.add"]
    records = tuple(filter(None, map(session.state.record, made)))
    return evolve(show_task(session, task_id), records=records)
