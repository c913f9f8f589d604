"""The library: a Store whose methods are the verbs."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

from devtwin import environment
from devtwin.git.repository import Repository
from devtwin.model.errors import DevtwinError
from devtwin.store.git_log import GitLog
from devtwin.store.memory_log import MemoryLog
from devtwin.transfer import export, imports
from devtwin.upkeep import doctor, initialise
from devtwin.verbs import batch, briefs, change_brief, joining, offering, projects, purging, sharing
from devtwin.verbs.finding import guides, handoff, history, search, why
from devtwin.verbs.records import (
    judging,
    private,
    recording,
    revalidation,
    reviewing,
    staleness,
    viewing,
)
from devtwin.verbs.session import Session
from devtwin.verbs.stopping import stop_reason
from devtwin.verbs.tasks import claims, detail, editing, listing, questions, tree

__all__ = ["DevtwinError", "MemoryLog", "Store", "brief", "stop_reason"]

P = ParamSpec("P")
T = TypeVar("T")


def _afresh(verb: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Session, P], T]:
    """A store outlives edits to the worktree, so each call takes its own look."""

    @wraps(verb)
    def call(store: Session, /, *args: P.args, **kwargs: P.kwargs) -> T:
        store.look_again()
        return verb(store, *args, **kwargs)

    return call


brief = _afresh(briefs.brief)


class Store(Session):
    """One identity's view of a board. Reads see it as of the last `sync` or write."""

    free_projects = True

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        identity: str | None = None,
        scope: str | None = None,
        pilot: str | None = None,
    ) -> Self:
        """The board of the repository that the folder is in."""
        repository = Repository(path)
        return cls(
            GitLog(repository),
            environment.current_actor(repository, identity),
            scope=environment.setting(scope, "DEVTWIN_SCOPE"),
            pilot=environment.pilot_path(pilot),
        )

    def sync(self) -> None:
        """Catch up with the log. `share` is the one that uses the network."""
        if self.repository:
            self.repository.forget_tips()
        self.board.refresh()

    init = _afresh(initialise.init)
    onboard = _afresh(projects.onboard)
    projects = _afresh(projects.list_projects)
    resolve = _afresh(briefs.resolve)
    context_brief = _afresh(briefs.context_brief)
    my_brief = _afresh(briefs.my_brief)
    mark_seen = _afresh(briefs.mark_seen)
    changes = _afresh(briefs.changes)
    mark_read = _afresh(briefs.mark_read)
    history = _afresh(history.log)

    create = _afresh(editing.add_task)
    edit = _afresh(editing.edit_task)
    comment = _afresh(editing.comment)
    close = _afresh(editing.close_task)
    close_all = _afresh(editing.close_tasks)
    reopen = _afresh(editing.reopen_task)
    claim = _afresh(claims.claim_task)
    release = _afresh(claims.release_task)
    task = _afresh(detail.show_task)
    list_tasks = _afresh(listing.list_tasks)
    tree = _afresh(tree.task_tree)
    ready = _afresh(listing.ready)
    columns = _afresh(listing.columns)
    ask = _afresh(questions.ask)
    answer = _afresh(questions.answer)

    add_record = _afresh(recording.add_record)
    supersede = _afresh(recording.supersede)
    supersede_by = _afresh(recording.supersede_by)
    confirm = _afresh(judging.confirm)
    dispute = _afresh(judging.dispute)
    share_record = _afresh(private.share)
    retire = _afresh(judging.retire)
    revalidate = _afresh(revalidation.revalidate)
    restore = _afresh(judging.restore)
    promote = _afresh(judging.promote)
    update_records = _afresh(judging.update_records)
    record = _afresh(viewing.show_record)
    list_records = _afresh(viewing.list_records)

    batch = _afresh(batch.batch)
    search = _afresh(search.search)
    why = _afresh(why.why)
    change_brief = _afresh(change_brief.change_brief)
    review = _afresh(reviewing.review)
    draft_verdict = _afresh(reviewing.draft_verdict)
    accept_verdicts = _afresh(reviewing.accept_verdicts)
    judge = _afresh(reviewing.judge)
    check_guides = _afresh(guides.check_guides)
    check = _afresh(staleness.check)
    handoff = _afresh(handoff.handoff)

    import_from = _afresh(imports.import_from)
    export = _afresh(export.export)

    share = _afresh(sharing.sync)
    join = _afresh(joining.join)
    offer = _afresh(offering.offer)
    accept = _afresh(offering.accept)
    deinit = _afresh(sharing.deinit)
    preview_purge = _afresh(purging.preview)
    purge = _afresh(purging.purge)
    doctor = _afresh(doctor.doctor)
