"""Who works on a task, where that work is, and that it has reached the main line."""

from collections.abc import Iterable, Iterator

from devtwin.model import limits
from devtwin.model.checks import HASH, check_name, require
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.events.tasks import TaskEdit, TaskEvent, no_earlier
from devtwin.model.task import FINISHED, Hold
from devtwin.model.task_state import TaskState
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Did, TaskStatus

_MOST_CLAIMS = 40


@frozen(kw_only=True)
class TaskClaim(TaskEvent):
    type = "task.claim"
    #: The claimants that this claim knowingly displaces. Any other is a rival.
    takes: tuple[str, ...] = ()
    synced: bool = False
    #: The status that the writer saw.
    was: TaskStatus | None = None
    #: Whom it is for, if not the writer.
    holder: str | None = None
    worktree: str | None = None
    session: str | None = None
    branch: str | None = None

    def check(self) -> None:
        limits.check_names("claimant", [*self.takes, self.holder or ""])
        limits.check_names("branch", [self.branch or ""], limits.REFERENCE_CHARACTERS)
        for key in filter(None, (self.worktree, self.session)):
            check_name(key, "key")

    def words(self) -> list[str]:
        return [Did.HANDED_OVER if self.holder else Did.CLAIMED]

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        if task.status == TaskStatus.DONE and self.was is None:
            return
        task.drop_claims(self.takes)
        name, given = self.holder or logged.actor, self.holder is not None
        places = [(claim.name, claim.worktree) for claim in task.claims]
        at = [*places, (name, self.worktree)].index((name, self.worktree))
        synced = self.synced or any(claim.synced for claim in task.claims[at : at + 1])
        time = no_earlier(logged.time, task.touched_at) if synced else logged.time
        since = next((claim.since for claim in task.claims[at : at + 1]), time)
        hold = Hold(name, time, self.worktree, self.session, self.branch, synced, given, since)
        task.claims[at : at + 1] = [hold]
        # Every event looks at every claim. The first ones and the latest are those that matter.
        del task.claims[_MOST_CLAIMS - 1 : -1]
        # One who had not heard that the work is finished is a rival, and does not undo that.
        if task.status not in FINISHED or self.was in (None, task.status):
            task.status, task.finished_under, task.work = TaskStatus.IN_PROGRESS, None, None


@frozen(kw_only=True)
class TaskRelease(TaskEvent):
    type = "task.release"
    claimants: tuple[str, ...]
    #: Only their claims that were made there.
    worktree: str | None = None

    def check(self) -> None:
        limits.check_names("claimant", self.claimants)

    def words(self) -> list[str]:
        return [Did.RELEASED]

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        if task.claims or task.assignee in self.claimants:
            task.drop_claims(self.claimants, self.worktree)
            if not task.claims and task.status == TaskStatus.IN_PROGRESS:
                task.status = TaskStatus.READY


@frozen(kw_only=True)
class TaskBranch(TaskEvent):
    """The holder has gone on to another branch than the one that they claimed it on."""

    type = "task.branch"
    branch: str

    def check(self) -> None:
        limits.check_names("branch", [self.branch], limits.REFERENCE_CHARACTERS)

    def words(self) -> list[str]:
        return [Did.BRANCHED]

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        task.claims = [
            claim._replace(branch=self.branch) if claim.name == logged.actor else claim
            for claim in task.claims
        ]


@frozen(kw_only=True)
class TaskMerge(TaskEvent):
    type = "task.merge"
    commit: str
    #: The task was done already, or had been reopened since the commit was made.
    keeps_status: bool = False

    def check(self) -> None:
        require(HASH.fullmatch(self.commit), "commit", self.commit)

    def words(self) -> list[str]:
        return [Did.MERGED] if self.keeps_status else [Did.MERGED, Did.CLOSED]

    def remark(self) -> str:
        return f"commit {self.commit[:12]}"

    def apply(self, task: TaskState, logged: LoggedEvent) -> None:
        # Another clone may have logged the same commit, and someone reopened the task since.
        if self.commit in task.merges:
            return
        task.merges.append(self.commit)
        task.work = None
        if not self.keeps_status:
            if task.status == TaskStatus.IN_PROGRESS:
                task.finished_under = next(iter(task.ranked_claims()), None)
            task.status, task.claims = TaskStatus.DONE, []


def displaced(events: Iterable[Event]) -> Iterator[str]:
    """Those whose claims the events end."""
    for event in events:
        if isinstance(event, TaskClaim):
            yield from event.takes
        elif isinstance(event, TaskRelease):
            yield from event.claimants
        elif isinstance(event, TaskEdit):
            yield from event.ends
