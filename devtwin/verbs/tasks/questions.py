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
from devtwin.verbs.tasks.transitions import move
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
    if len(title := one_line(text)) > limits.TITLE_CHARACTERS:
        title, body = title[:200].rstrip() + "…", f"{text}\n\n{body}".strip()
    question = new_task(
        session, title, body=body, priority=priority, tags=[*tags, QUESTION_TAG], assignee=assignee
    )
    session.draft.add(*(TaskEdit(id=card.id, add_blockers=(question,)) for card in blocked))
    return question


def _show_answered(session: Session, task_id: str) -> TaskDetail:
    state, task = session.state, show_task(session, task_id)
    made = origins.latest(state, origins.of_answer(task_id))
    if made and state.history(made.id)[0].clock == state.history(task_id)[-1].clock:
        return evolve(task, records=(made,))
    return task


@writes(_show_answered)
def answer(
    session: Session,
    task: str | int,
    text: str,
    *,
    decision: bool | None = None,
    confirm: bool = False,
) -> str:
    """Answer and close a question. With `decision`, `records` holds the record made of it.

    Unless `decision` is False, a new answer also replaces the decision made of an earlier one.
    """
    card = find_task(session, task)
    if not is_question(card):
        remedy = Remedy("task comment", task=session.state.typed_ref(card), text="TEXT")
        raise invalid(f"{session.state.ref(card)} is not a question", remedy=remedy)
    folded = fold_task(session.state.history(card.id))
    assert folded
    session.draft.add(new_comment(card.id, text, corrects=tuple(folded.answers)))
    move(session, card.id, TaskStatus.DONE)
    if decision is None:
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
