"""A handoff packet as Markdown."""

import json
from typing import TYPE_CHECKING

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.record import Record
from devtwin.model.text import counted
from devtwin.render import lines
from devtwin.render.markdown import escaped, fenced

if TYPE_CHECKING:
    from devtwin.verbs.finding.handoff import Handoff
    from devtwin.verbs.tasks.detail import TaskDetail

MOST_BYTES = 65_536


def packet(handoff: "Handoff", most_bytes: int = MOST_BYTES) -> str:
    facts = {
        "Commit": handoff.receipt["head"],
        "Branch": escaped(handoff.branch or ""),
        "Warnings": ", ".join(handoff.warnings),
        "Not included": handoff.left_out and counted(handoff.left_out, "other current record"),
    }
    known = "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    parts = [f"# Handoff: {escaped(handoff.project)}", handoff.notice, known]
    parts += ["## Tasks", *map(_task, handoff.tasks)] if handoff.tasks else []
    parts += ["## Records", *map(_record, handoff.records)] if handoff.records else []
    receipt = json.dumps({**handoff.receipt, "packetHash": handoff.packet_hash})
    text = "\n\n".join(filter(None, [*parts, "## Receipt", fenced(receipt, "json")]))
    if (size := len(text.encode())) > most_bytes > 0:
        raise DevtwinError(
            Code.TOO_LARGE,
            f"the packet has {size:,} bytes and the limit is {most_bytes:,}, and none of it is "
            f"ever cut; name fewer items, or pass --max-bytes {size}",
        )
    return text


def _record(record: Record) -> str:
    facts = [f"- {record.id}: {record.kind}, {record.standing}, {record.freshness}"]
    facts += [f"- Cites {escaped(lines.source_line(source))}" for source in record.sources]
    facts += [f"- Note: {escaped(record.note)}"] if record.note else []
    body = [fenced(record.body)] if record.body.strip() else []
    return "\n\n".join([f"### {escaped(record.title)}", "\n".join(facts), *body])


def _task(task: "TaskDetail") -> str:
    facts = [f"- {task.id}: {task.status}, {task.priority} priority"]
    facts += [f"- Waits for {', '.join(task.waiting_for)}"] if task.waiting_for else []
    facts += [f"- Tags: {escaped(', '.join(task.tags))}"] if task.tags else []
    parts = [f"### {task.ref} {escaped(task.title)}", "\n".join(facts)]
    parts += [fenced(task.body)] if task.body.strip() else []
    for comment in task.comments:
        kind = "Answer" if comment.answer else "Comment"
        parts += [f"{kind} of {comment.created_at[:10]}:", fenced(comment.text)]
    return "\n\n".join(parts)
