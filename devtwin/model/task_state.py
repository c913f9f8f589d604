"""One task while its events are folded. Each event's effect stands with that event."""

from collections.abc import Iterable
from typing import Any

from attrs import Factory, define

from devtwin.model.task import Comment, TaskCard
from devtwin.model.vocabulary import TaskStatus


@define(kw_only=True)
class TaskState:
    id: str
    num: int
    #: The value of each of `PLAIN_FIELDS`.
    plain: dict[str, Any]
    body: str
    status: TaskStatus
    assignee: str | None
    tags: set[str]
    blocked_by: set[str]
    author: str
    created_at: str
    updated_at: str
    aliases: set[str] = Factory(set)
    nums: set[int] = Factory(set)
    comments: dict[str, Comment] = Factory(dict)
    #: Each claimant in order of claiming, and whether the remote accepted the claim first.
    claims: dict[str, bool] = Factory(dict)
    active_at: dict[str, str] = Factory(dict)
    finished_by: str | None = None
    version: int = 0

    def drop_claims(self, actors: Iterable[str]) -> None:
        for actor in actors:
            self.claims.pop(actor, None)

    def claimants(self) -> list[str]:
        return sorted(self.claims, key=lambda actor: not self.claims[actor])

    def card(self) -> TaskCard:
        claimants = self.claimants()
        return TaskCard(
            id=self.id,
            num=self.num,
            **self.plain,
            status=self.status,
            tags=sorted(self.tags),
            assignee=claimants[0] if claimants else self.finished_by or self.assignee,
            blocked_by=sorted(self.blocked_by),
            author=self.author,
            created_at=self.created_at,
            updated_at=self.updated_at,
            claimants=claimants,
            active_at=[self.active_at[claimant] for claimant in claimants],
            meant_for=self.assignee,
            version=self.version,
        )
