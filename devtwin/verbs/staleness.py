"""`check`: which records went stale, and which of them on this branch."""

from attrs import frozen

from devtwin.briefing.context import live_cards
from devtwin.briefing.freshness.files import Files
from devtwin.briefing.freshness.locate import locate
from devtwin.model.errors import DevtwinError
from devtwin.model.record import Record, Source
from devtwin.model.vocabulary import STALE
from devtwin.verbs.session import Session
from devtwin.verbs.sources import commit_of

# A source that cannot be checked outranks a changed one in the label, but does not excuse it.
_SUSPECT = (*STALE, "unbound-source")


@frozen
class Checked:
    #: The stale records.
    items: list[Record]
    total: int
    checked: int
    #: The commit where this branch left the base.
    base: str | None


def check(session: Session, *, base: str | None = None) -> Checked:
    state, checker = session.state, session.checker()
    fork = _fork_point(session, base) if base else None
    cards = [card for card in live_cards(state, session.project) if card.status != "proposed"]
    records = filter(None, (state.record(card.id) for card in cards if card.places))
    stale = [checker.labelled(record) for record in records if checker.label(record) in _SUSPECT]
    stale = [record for record in stale if _stale_sources(record)]
    checker.remember()
    if fork:
        branch = _Branch(checker.files, fork)
        stale = [record for record in stale if any(map(branch.broke, _stale_sources(record)))]
    return Checked(stale, len(stale), len(cards), fork)


def _stale_sources(record: Record) -> list[Source]:
    return [source for source in record.sources if source.freshness in STALE]


def _fork_point(session: Session, base: str) -> str:
    if fork := session.git.run("merge-base", commit_of(session, base), "HEAD").out.strip():
        return fork
    raise DevtwinError(
        "NOT_FOUND",
        f"this clone has no commit that {base} and HEAD share; in CI, fetch the whole history",
        remedy="git fetch --unshallow",
    )


class _Branch:
    def __init__(self, files: Files, fork: str) -> None:
        self._files, self._fork = files, fork
        self._at: dict[str, Files] = {}
        self._commits: dict[str, list[str]] = {}

    def broke(self, source: Source) -> bool:
        """Whether the source stood at the fork, or at any commit since."""
        path = source.path
        if path is None or source.fingerprint is None:
            return False
        if path not in self._commits:
            found = self._files.worktree.git_at_root("rev-list", f"{self._fork}..HEAD", "--", path)
            self._commits[path] = [self._fork, *found]
        return any(locate(self._files_at(commit), source).path for commit in self._commits[path])

    def _files_at(self, commit: str) -> Files:
        if commit not in self._at:
            self._at[commit] = self._files.at(commit)
        return self._at[commit]
