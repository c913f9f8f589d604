"""One task while its events are folded. Each event's effect stands with that event."""

from collections.abc import Collection
from typing import Any, Self

from attrs import Factory

from devtwin.model.ids import is_textless
from devtwin.model.task import FINISHED, PLAIN_FIELDS, Comment, Hold, TaskCard, TaskWork
from devtwin.model.text import one_line
from devtwin.model.values import define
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
    #: Imported comments that are left out as second copies, each with the id of the one shown.
    copies: dict[str, str] = Factory(dict)
    #: Imported comments with no copy yet: by author, time, text and whether the id is textless.
    uncopied: dict[tuple[str, str, str, bool], list[str]] = Factory(dict)
    #: The ids of the answers that no later one has corrected.
    answers: dict[str, None] = Factory(dict)
    #: In the order of claiming.
    claims: list[Hold] = Factory(list)
    #: The claim under which it went into review, or was closed.
    finished_under: Hold | None = None
    #: Where it was finished, until that is logged as merged.
    work: TaskWork | None = None
    #: The commits that brought its work to the main line.
    merges: list[str] = Factory(list)
    #: The latest time of any of its events.
    touched_at: str = ""
    version: int = 0

    @classmethod
    def begun(cls, card: TaskCard, body: str) -> Self:
        return cls(
            id=card.id,
            num=card.num,
            plain={name: getattr(card, name) for name in PLAIN_FIELDS},
            body=body,
            status=card.status,
            assignee=card.assignee,
            tags=set(card.tags),
            blocked_by=set(card.blocked_by),
            author=card.author,
            created_at=card.created_at,
            updated_at=card.updated_at,
        )

    def add_imported(self, comment: Comment, at: str | None) -> None:
        """0.1.0 gives an imported comment another id, and a clone that runs it may import too."""
        if comment.id in self.comments or comment.id in self.copies:
            return
        said, is_new = (comment.author, at or "", comment.text), is_textless(comment.id)
        if same := self.uncopied.get((*said, not is_new)):
            self.copies[comment.id] = same.pop(0)
        else:
            self.comments[comment.id] = comment
            self.uncopied.setdefault((*said, is_new), []).append(comment.id)

    def drop_claims(self, names: Collection[str], worktree: str | None = None) -> None:
        self.claims = [
            claim
            for claim in self.claims
            if claim.name not in names or worktree not in (None, claim.worktree)
        ]

    def ranked_claims(self) -> list[Hold]:
        return sorted(self.claims, key=lambda claim: not claim.synced)

    def rival_answers(self) -> list[Comment]:
        """Answers that differ, and were given without knowledge of each other."""
        standing = [self.comments[each] for each in self.answers]
        return standing if len({one_line(each.text).casefold() for each in standing}) > 1 else []

    def card(self) -> TaskCard:
        claims = self.ranked_claims()
        if self.status == TaskStatus.IN_PROGRESS and self.assignee and not claims:
            # An import brings work in progress with no claim. Its assignee holds it all the same.
            claims = [Hold(self.assignee, self.touched_at, given=True, since=self.touched_at)]
        doer = claims[0] if claims and self.status not in FINISHED else self.finished_under
        return TaskCard(
            id=self.id,
            num=self.num,
            **self.plain,
            status=self.status,
            tags=tuple(sorted(self.tags)),
            assignee=doer.name if doer else self.assignee,
            blocked_by=tuple(sorted(self.blocked_by)),
            author=self.author,
            created_at=self.created_at,
            updated_at=self.updated_at,
            claims=tuple(claims),
            meant_for=self.assignee,
            version=self.version,
        )
