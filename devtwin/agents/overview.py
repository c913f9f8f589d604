"""The brief of a folder of repositories: a few lines on each. It moves no cursor."""

import os
from collections.abc import Callable, Sequence

from devtwin.briefing.context import REMINDER
from devtwin.briefing.digest import Digest
from devtwin.git.checkout import Checkout
from devtwin.git.repository import Repository
from devtwin.model.errors import DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.text import counted
from devtwin.model.values import frozen
from devtwin.render import lines
from devtwin.render.budget import Section, fit
from devtwin.render.digest import MOST_BYTES
from devtwin.render.style import spelled
from devtwin.verbs import briefs
from devtwin.verbs.binding import NOT_ONBOARDED
from devtwin.verbs.session import Session

MOST_REPOSITORIES = 20


@frozen
class RepositoryBrief:
    folder: str
    brief: Digest | None
    #: Why there is none.
    error: str | None = None


@frozen
class Overview:
    repositories: list[RepositoryBrief]
    total: int


def overview(
    folder: str, found: Sequence[Checkout], open_session: Callable[[Repository], Session]
) -> Overview:
    repositories = []
    total = len(found)
    for checkout in found[:MOST_REPOSITORIES]:
        name = os.path.relpath(checkout.root, folder)
        try:
            session = open_session(Repository(checkout.root, status=True))
            repositories.append(RepositoryBrief(name, briefs.my_brief(session)))
        except DevtwinError as error:
            if error.details.get("reason") == NOT_ONBOARDED:
                total -= 1
            else:
                repositories.append(RepositoryBrief(name, None, error.message))
    return Overview(repositories, total)


def overview_text(found: Overview) -> str:
    def entry(each: RepositoryBrief, _: int) -> str:
        if (brief := each.brief) is None:
            return f"  {lines.name(each.folder)}: {lines.title(each.error or '')}"
        changes = len(brief.changed) + len(brief.changed_records)
        counts = [
            counted(changes, "change"),
            counted(brief.totals["questions"], "open question"),
            f"{brief.totals['inProgress']:,} in progress",
            f"{brief.totals['ready']:,} ready",
            counted(len(brief.context.records) + len(brief.context.omitted_ids), "record"),
        ]
        own = [task for task in brief.in_progress if task.assignee == brief.identity]
        tasks = [f"\n    yours: {lines.task_line(task)}" for task in own[:1]]
        tasks += [f"\n    next: {lines.task_line(task)}" for task in brief.ready[:1]]
        whole = spelled(Remedy("brief", cwd=each.folder))
        return f"  {lines.name(each.folder)}: {', '.join(counts)}{''.join(tasks)}\n    all: {whole}"

    head = f"This folder has no board. The repositories in it have {found.total:,}."
    section = Section("Repositories", found.repositories, entry, "ls", found.total)
    return f"{head}\n{REMINDER}{fit([section], MOST_BYTES - 200)}"
