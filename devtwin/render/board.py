"""The board as text: columns side by side where they fit, or else one below the other."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from devtwin.model.task import Task
from devtwin.model.text import inline
from devtwin.model.vocabulary import QUESTION_TAG, Priority, TaskStatus
from devtwin.render import lines
from devtwin.render.style import Tone, tone_of
from devtwin.render.table import cell, table, width_of, wrapped

if TYPE_CHECKING:
    from devtwin.verbs.page import Page

_GAP = "   "
_NARROWEST, _WIDEST = 20, 48
_TITLE_LINES = 3


class _Line(NamedTuple):
    text: str
    tone: Tone | None = None


def status_name(status: str) -> str:
    return status.replace("-", " ").capitalize()


def board_text(columns: "Mapping[str, Page[Task]]", width: int | None, *, filtered: bool) -> str:
    used = {status: column for status, column in columns.items() if column.total}
    if not used:
        return "No task matches." if filtered else "No tasks yet. Add one: devtwin task add TITLE"
    # An empty column takes only the room of its heading.
    headings = {status: _heading(status, column) for status, column in columns.items()}
    taken = sum(len(headings[status]) for status in columns if status not in used)
    share = ((width or 0) - taken - len(_GAP) * (len(columns) - 1)) // len(used)
    if share < _NARROWEST and len(used) < len(columns):
        return board_text(used, width, filtered=filtered)
    if share < _NARROWEST:
        return "\n\n".join(_section(status, column, width) for status, column in used.items())
    widths = [min(share, _WIDEST) if s in used else len(headings[s]) for s in columns]
    cells = map(_column, headings.values(), columns.values(), widths)
    rows = zip_longest(*cells, fillvalue=_Line(""))
    return "\n".join(
        _GAP.join(
            cell(text, size, tone) for (text, tone), size in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ).rstrip()


def _heading(status: str, column: "Page[Task]") -> str:
    return f"{status_name(status)} ({column.total:,})"


def _column(heading: str, column: "Page[Task]", width: int) -> list[_Line]:
    said = [_Line(heading, Tone.HEADING), _Line("─" * width)]
    for task in column.items:
        title = wrapped(inline(task.title), width, _TITLE_LINES)
        tone = tone_of(task.priority) if task.status != TaskStatus.DONE else None
        said.append(_Line(f"{task.ref} {_badges(task)}", tone or Tone.REF))
        said += map(_Line, [*title, *_notes(task), ""])
    rest = column.total - len(column.items)
    return said + ([_Line(f"+ {rest:,} more")] if rest else [])


def _section(status: str, column: "Page[Task]", width: int | None) -> str:
    rows = [(t.ref, _badges(t), t.title, ", ".join(_notes(t))) for t in column.items]
    listed = table(("task", "", "title", ""), rows, width and max(width - 2, 1)).split("\n")[1:]
    if rest := column.total - len(column.items):
        more = f"… {rest:,} more: devtwin task list --status {status}"
        listed.append(more if not width or width_of(more) + 2 <= width else f"… {rest:,} more")
    return "\n  ".join([_heading(status, column), *listed])


def _badges(task: Task) -> str:
    has_priority = task.priority != Priority.NORMAL and task.status != TaskStatus.DONE
    badges = {
        "overdue": task.overdue,
        task.priority: has_priority,
        "question": QUESTION_TAG in task.tags,
    }
    return " ".join(badge for badge, holds in badges.items() if holds)


def _notes(task: Task) -> list[str]:
    is_open = task.status != TaskStatus.DONE
    notes = [f"→ {lines.name(task.assignee)}"] if task.assignee and is_open else []
    if task.waiting_for:
        first, *rest = task.waiting_for
        notes.append(f"waits for {first}" + (f" +{len(rest)}" if rest else ""))
    return notes + ([f"deferred {task.deferred}"] if task.deferred else [])
