"""Records, as the fold leaves them and as callers see them."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import field

from devtwin.model.plain import INTERNAL
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, Kind, RecordStatus, Standing


@frozen
class Applicability:
    level: str = "project"
    branch: str | None = None
    revision: str | None = None


@frozen
class Pending:
    """Where the code is that a record waits for."""

    branch: str | None
    author: str
    #: It is on the main line, which this checkout is behind or apart from.
    on_main: bool
    #: Its branch is gone, and never merged.
    abandoned: bool


@frozen
class Record:
    id: str
    record_hash: str
    project: str
    kind: Kind
    status: RecordStatus
    title: str
    body: str
    sources: tuple[Source, ...]
    applicability: Applicability
    author: str
    created_at: str
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    retired: bool = False
    #: The reason given with the latest dispute, confirmation or retirement.
    note: str | None = None
    revalidated_by: str | None = None
    revalidated_at: str | None = None
    origin: str | None = None
    freshness: Freshness = Freshness.CURRENT
    #: An agent is told the record when a command's output holds this text.
    when: str | None = None
    #: It is `confirmed` because its document says so, and no person has confirmed it here.
    accepted: bool = False
    #: The whole of an imported document, of which the body is an excerpt. Too long for a list.
    full_text: str = field(default="", metadata=INTERNAL)
    #: The places that an imported text names, as `file`, `folder/` or `file#symbol`.
    ties: tuple[str, ...] = ()
    #: Those that are gone from this checkout. Found by a check, like its freshness.
    lost_ties: tuple[str, ...] = ()
    #: It was retired as a proposal.
    rejected: bool = False
    #: The branch that it is limited to was seen to have merged or gone.
    branch_ended: bool = field(default=False, metadata=INTERNAL)
    #: Set in a checkout that lacks the code that it is about.
    pending: Pending | None = None
    #: It stays in this clone.
    private: bool = False

    #: In a brief for some work: the part of a long text that says most about that work.
    passage: str | None = field(default=None, metadata=INTERNAL)

    @property
    def is_unchecked(self) -> bool:
        """It cites no file, so it is `current` whatever happens to the code."""
        return not any(source.path for source in self.sources)

    @property
    def live(self) -> bool:
        """Neither superseded nor retired. A live record is current unless it is only proposed."""
        return not (self.superseded_by or self.retired)

    @property
    def standing(self) -> Standing:
        if self.retired:
            return Standing.REJECTED if self.rejected else Standing.RETIRED
        if self.superseded_by:
            return Standing.SUPERSEDED
        return Standing.ACCEPTED if self.accepted else Standing(self.status)


def tied_path(tie: str) -> str:
    return tie.partition("#")[0].removesuffix("/")


class CitedPath(NamedTuple):
    path: str
    #: A checksum by which the cited content is recognised in another file.
    checksum: int | str | None


class RecordCard(NamedTuple):
    """What choosing among records needs, without their text."""

    id: str
    project: str
    kind: Kind
    status: RecordStatus
    title: str
    created_at: str
    body_bytes: int
    places: Sequence[CitedPath]
    version: int
    when: str | None
    #: The branch that it is limited to.
    branch: str | None
    #: Onboarding read it from the project's files.
    is_onboarded: bool
