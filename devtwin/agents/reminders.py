"""The records to put before an agent that has just used some files, or met a known failure."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from devtwin.agents.session_memory import SessionMemory
from devtwin.briefing.context import REMINDER
from devtwin.briefing.pending import elsewhere
from devtwin.briefing.selection import in_brief_order
from devtwin.git.repository import Status
from devtwin.git.worktree import Worktree
from devtwin.model.ids import short
from devtwin.model.project import Project, is_within
from devtwin.model.record import Record, RecordCard
from devtwin.model.remedy import Remedy
from devtwin.model.task import Task
from devtwin.model.vocabulary import STALE, Freshness, RecordStatus
from devtwin.render import lines
from devtwin.render.branches import elsewhere_line, pending_line
from devtwin.render.budget import Section, fit
from devtwin.render.style import command
from devtwin.search.places import citing, may_cite
from devtwin.search.ties import ever_tied, tasks_tied
from devtwin.verbs.session import Session

MOST_BYTES = 2000
_ELSEWHERE = (Freshness.DIFFERENT_BRANCH, Freshness.DIFFERENT_REVISION)


def watched_cards(session: Session) -> Iterator[RecordCard]:
    """Every record that a hook may speak of. It is silent about a file that none of them cites."""
    cards = chain(session.state.live_records, session.state.pending_records)
    return (card for card in cards if card.status != RecordStatus.PROPOSED)


def projects_in_view(session: Session, path: str | None = None) -> list[Project]:
    """Those of the agent's scope, or those of them around a file, wherever it stands itself."""
    projects = [
        project
        for project in session.state.projects
        if (path is None or is_within(path, project.path))
        and session.scope in (None, project.scope)
    ]
    own = session.git.config.get("devtwin.scope", [])
    projects = [project for project in projects if project.scope in own] or projects
    # Scopes are isolated, and nothing says which of several is meant.
    return projects if len({project.scope for project in projects}) == 1 else []


def applies_here(record: Record) -> bool:
    return (
        record.live
        and record.status != RecordStatus.PROPOSED
        and record.freshness not in _ELSEWHERE
    )


def note_told(memory: SessionMemory, records: Iterable[Record]) -> None:
    """The agent has these already, so their files need not remind it."""
    memory.tell([f"cites {record.id}" for record in records])


def on_files(
    session: Session, memory: SessionMemory, paths: Sequence[str], *, edited: bool, cwd: str
) -> str | None:
    """Each record is due once a context, and once more when it goes stale."""
    cited: list[str] = []
    stale: list[Record] = []
    others: list[Record] = []
    tasks: list[Task] = []
    branches: list[str] = []
    for path in paths:
        found, citing_it = {}, list(_records_citing(session, path))
        for record in filter(applies_here, citing_it):
            found[f"cites {record.id}"] = record
            if _is_stale_in(record, path):
                found[f"stale {record.id} since {record.revalidated_at}"] = record
        naming = {f"names {task.id}": task for task in _tasks_naming(session, path)}
        rivals = _other_branches(session, citing_it)
        if new := memory.tell([*found, *naming, *rivals]):
            branches += (line for key, line in rivals.items() if key in new)
            tasks += (task for key, task in naming.items() if key in new)
            cited.append(os.path.join(session.git.root, path))
        for record in {record.id: record for key, record in found.items() if key in new}.values():
            (stale if _is_stale_in(record, path) else others).append(record)
    if not cited:
        return None
    names = [os.path.relpath(path, cwd) for path in cited]
    what = "records that cite" if stale or others or branches else "open tasks that name"
    head, tail = f"devtwin has {what} {lines.some(names)}. {REMINDER}", ""
    if stale:
        tail = "\n\n" + how_to_settle(session, stale)
    rest = Remedy("why", place=lines.title(os.path.relpath(cited[0], session.git.cwd)))
    heading = "Stale after this edit" if edited else "Stale: what they cite has changed"
    sections = [
        Section(heading, stale, lines.record_entry, rest),
        Section("Records", others, lines.record_entry, rest),
        Section("Open tasks", tasks, lambda task, _: f"  {lines.task_line(task)}", rest),
        Section("On other branches", branches, lambda line, _: f"  {line}", rest),
    ]
    fit(sections, MOST_BYTES - len((head + tail).encode()))
    return f"{head}{sections[0]}{tail}{sections[1]}{sections[2]}{sections[3]}"


def _other_branches(session: Session, records: Sequence[Record]) -> dict[str, str]:
    """A line for each write to these records that waits for code from a live branch."""
    changed = list(elsewhere(session.state, (r.id for r in records if applies_here(r))))
    said = {f"{e.action} {e.record} on {e.branch}": elsewhere_line(e) for e in changed}
    heirs = {each.successor for each in changed}
    return said | {
        f"pending {record.id}": pending_line(record)
        for record in records
        if record.pending and not record.pending.abandoned and record.id not in heirs
    }


def how_to_settle(session: Session, stale: Sequence[Record]) -> str:
    """Only commands that the agent may run: what a person confirmed, a person revalidates."""
    from devtwin.verbs.records.guards import needs_a_person

    one = "ID" if stale[1:] else short(stale[0].id)
    renew = command("record revalidate", record=one)
    draft = command("record draft", record=one, verdict="holds", note="REASON")
    reserved = [record for record in stale if needs_a_person(session, record)]
    if len(reserved) == len(stale):
        renew = draft
    elif reserved:
        renew += f", or for a confirmed one: {draft}"
    replace = command("record supersede", title="TITLE", targets=[one])
    return f"If still true: {renew}\nIf not: {replace}"


def on_failure(session: Session, memory: SessionMemory, record_ids: Sequence[str]) -> str | None:
    """Those records whose `when` text a command printed, once a context."""
    found = list(filter(None, map(session.state.record, sorted(memory.unheard(record_ids)))))
    labelled = [
        session.checker(project).labelled(record)
        for project in (projects_in_view(session) if found else ())
        for record in found
        if record.project in project.ids
    ]
    new = memory.tell([record.id for record in labelled if applies_here(record)])
    if not (records := [record for record in labelled if record.id in new]):
        return None
    note_told(memory, records)

    def entry(record: Record, size: int) -> str:
        # Any other label stands in the record's own lines.
        is_current = lines.freshness(record) == Freshness.CURRENT
        return lines.record_entry(record, size) + "\n    freshness: current" * is_current

    head = f"devtwin has records about what this command printed. {REMINDER}"
    section = Section("Known failures", records, entry, Remedy("record list"))
    return head + fit([section], MOST_BYTES - len(head))


def _records_citing(session: Session, path: str) -> Iterator[Record]:
    state = session.state
    # Most files are cited by nothing, and that shows without waiting for `git status`.
    disk = Worktree(session.git, lambda: session.git_log.objects, Status(None, None, frozenset()))
    for project in projects_in_view(session, path):
        current = [card for card in watched_cards(session) if card.project in project.ids]
        near = may_cite(current, path, disk) | ever_tied(state, session.moves, path)
        if ids := [card.id for card in in_brief_order(c for c in current if c.id in near)]:
            checker = session.checker(project)
            yield from (checker.labelled(r) for _, r in citing(state, checker, ids, ids, path))
            checker.remember()


def _tasks_naming(session: Session, path: str) -> Iterator[Task]:
    cards = sorted(
        tasks_tied(session.state, session.moves, path),
        key=lambda card: (card.priority.rank, card.num),
    )
    for project in projects_in_view(session, path) if cards else ():
        yield from (session.tasks(project).view(c) for c in cards if c.project in project.ids)


def _is_stale_in(record: Record, path: str) -> bool:
    return any(
        source.freshness in STALE and is_within(path, source.path)
        for source in record.sources
        if source.path
    )
