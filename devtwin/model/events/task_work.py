"""Where a task's work is, and that it has reached the main line."""

from devtwin.model import limits
from devtwin.model.checks import HASH, require
from devtwin.model.events.base import LoggedEvent
from devtwin.model.events.tasks import TaskEvent
from devtwin.model.task_state import TaskState
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus


@frozen(kw_only=True)
class TaskBranch(TaskEvent):
    """The holder has gone on to another branch than the one that they claimed it on."""

    type = "task.branch"
    branch: str

    def check(self) -> None:
        limits.check_names("branch", [self.branch], limits.REFERENCE_CHARACTERS)

    def words(self) -> list[str]:
        return ["branched"]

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
        return ["merged"] if self.keeps_status else ["merged", "closed"]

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
