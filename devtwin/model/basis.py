"""The work that a write rests on. The write takes effect in checkouts where that has arrived."""

from collections.abc import Sequence
from typing import NamedTuple

from devtwin.model import limits
from devtwin.model.checks import HASH, check_path, require
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Word

#: How much of a change is noted. Any part of it shows that it has arrived.
MOST_EDITS = 20
MOST_RUNS = 64
#: Work that a clone has never had may only be unpushed or unfetched, until it is this old.
UNSEEN_SECONDS = 14 * 24 * 3600
_LAST_SECOND = 2**33


class Action(Word):
    """What a write did to a record."""

    ADDED = "added"
    REVALIDATED = "revalidated"
    SUPERSEDED = "superseded"
    RETIRED = "retired"
    RESTORED = "restored"
    REJECTED = "rejected"
    # It gave the record one of these statuses.
    CONFIRMED = "confirmed"
    OBSERVED = "observed"
    PROPOSED = "proposed"
    DISPUTED = "disputed"


def _storable(branch: str | None) -> str | None:
    """Git allows longer names than a board does, and bytes that are not UTF-8."""
    return branch and branch.encode(errors="replace").decode()[: limits.NAME_CHARACTERS]


@frozen
class Edit:
    """A change to one file, as checksums of its seams: the pairs of lines that are neighbours.

    Git merges without a conflict only changes that do not touch, so the seams that a change made
    survive a squash, a rebase and a cherry-pick, whatever else happened to the file.
    """

    path: str
    #: Each stretch of new seams, as its first, its length and a checksum. A deletion has none.
    runs: tuple[tuple[int, ...], ...] = ()
    #: Some of the seams that it took away.
    lost: tuple[int, ...] = ()
    #: The same without what a formatter changes: first byte, length, checksums of start and all.
    unspaced: tuple[tuple[int, ...], ...] = ()


@frozen(kw_only=True)
class Basis:
    #: Shared by the later sightings of the same work.
    id: str = ""
    branch: str | None = None
    #: The commit that has the work; for uncommitted work, HEAD.
    commit: str
    #: Where the work left the main line. For work on the main line, `commit` itself.
    base: str | None = None
    #: When `base`, or else `commit`, was committed, in seconds since 1970.
    time: int
    #: HEAD, if the write was made off the main line but rests only on the main line's code.
    head: str | None = None
    #: Of uncommitted work: the worktree that has it, and a checksum of its reflog's last entry.
    worktree: str | None = None
    after: int | None = None
    edits: tuple[Edit, ...] = ()
    #: The binding that matches once the work is there, and those that no longer do.
    fits: str | None = None
    outdates: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        # An attrs converter would load `inspect`, which is a tenth of a hook's time.
        object.__setattr__(self, "branch", _storable(self.branch))
        self.check_stored()

    def check_stored(self) -> None:
        require(self.branch == _storable(self.branch), "branch", self.branch)
        limits.check_names("branch", [self.id, self.branch or "", self.worktree or ""])
        require(0 <= self.time < _LAST_SECOND, "time", self.time)
        for name in (self.commit, self.base, self.head, self.fits, *self.outdates):
            require(name is None or HASH.fullmatch(name), "hash", name)
        require(len(self.edits) <= MOST_EDITS, "number of edits", len(self.edits))
        for edit in self.edits:
            check_path(edit.path)
            longest = max(map(len, (edit.runs, edit.lost, edit.unspaced)))
            require(longest <= MOST_RUNS, "edit", edit.path)
            require(all(len(run) == 3 for run in edit.runs), "edit", edit.path)
            for run in edit.unspaced:
                require(len(run) == 4 and 0 <= run[0] < 256 and run[1] > 0, "edit", edit.path)

    @property
    def is_on_main(self) -> bool:
        return self.commit == self.base and not self.edits


class Work(NamedTuple):
    """A basis, and what became of it."""

    #: The basis, then each later sighting: edited again, committed, or on the main line.
    sightings: tuple[Basis, ...]
    #: When the write was made, in seconds since 1970.
    made: int
    #: What was done to which record, and by whom. The work of a task has no record.
    record: str = ""
    action: Action = Action.ADDED
    author: str = ""

    @property
    def basis(self) -> Basis:
        return self.sightings[0]

    @property
    def lines(self) -> list[Basis]:
        """Its last sighting on each branch but the main line: its own, then those stacked on it."""
        last = {
            each.branch: each for each in self.sightings if not (each.is_on_main or each.worktree)
        }
        return list(last.values()) or [self.basis]

    @property
    def latest(self) -> Basis:
        return self.lines[0]

    @property
    def is_on_main(self) -> bool:
        return any(each.is_on_main for each in self.sightings)

    @property
    def began_off_main(self) -> bool:
        """Whether the write was made on a branch, or about changes that the main line lacked."""
        return bool(self.basis.edits or self.basis.head)

    @property
    def rests_on_code(self) -> bool:
        """If not, it applies everywhere, and only says on which branch the write was made."""
        basis = self.basis
        return bool(basis.edits or basis.fits or basis.outdates or not self.record)


class Absence(NamedTuple):
    """A write to a record that has not arrived."""

    record: str
    work: str
    action: Action
    author: str
    branch: str | None
    paths: Sequence[str]
    commits: Sequence[str]
    #: It is on the main line, which the checkout is behind or apart from.
    is_on_main: bool
    #: No branch or worktree has it any more.
    is_dropped: bool
    #: Any move of a branch could change this row.
    follows_any_move: bool
    #: Those of its branch.
    tips: Sequence[str]
    #: Its lines have changed here too, which may be its own doing in a form that no clone has seen.
    has_changed_here: bool = False
