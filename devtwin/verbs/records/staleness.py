"""`check`: which records went stale, and which of them on this branch."""

from functools import cached_property

from attrs import field, frozen

from devtwin.briefing.context import current_cards
from devtwin.evidence.files import Files
from devtwin.evidence.locate import locate
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.plain import INTERNAL
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.vocabulary import STALE
from devtwin.verbs.records.sources import commit_of
from devtwin.verbs.session import Session


@frozen
class Checked:
    #: The stale records.
    items: list[Record]
    total: int
    checked: int
    #: The commit where this branch left the base.
    base: str | None
    #: Each stale source that counts, by record id, with the lines where it seems to be now.
    places: dict[str, list[tuple[Source, tuple[int, int] | None]]] = field(metadata=INTERNAL)


def check(session: Session, *, base: str | None = None) -> Checked:
    """Covers the current project and those in folders below the current one."""
    state, here = session.state, session.repository.folder if session.repository else ""
    fork = _fork_point(session, base) if base else None
    branch = _Branch(session.checker().files, fork) if fork else None
    stale, places, checked = [], {}, 0
    for project in session.projects_at(here):
        if project != session.project and not is_within(project.path, here):
            continue
        checker, cards = session.checker(project), current_cards(state, project)
        checked += len(cards)
        records = filter(None, (state.record(card.id) for card in cards if card.places))
        for record in map(checker.labelled, filter(checker.is_stale, records)):
            places[record.id] = [
                (source, verdict.lines or source.lines)
                for source, verdict in zip(record.sources, checker.verdicts(record), strict=True)
                if source.freshness in STALE
                and (branch.broke(source) if branch else not _is_local(checker.files, source))
            ]
            stale += [record] if places[record.id] else []
        checker.remember()
    return Checked(stale, len(stale), checked, fork, places)


def _is_local(files: Files, source: Source) -> bool:
    """An ignored file is missing from every fresh clone, which must not fail CI for good."""
    return source.fingerprint is None and files.worktree.is_ignored(source.path or "")


def _fork_point(session: Session, base: str) -> str:
    if fork := session.git.run("merge-base", commit_of(session, base), "HEAD").out.strip():
        return fork
    raise DevtwinError(
        Code.NOT_FOUND,
        f"this clone has no commit that {base} and HEAD share; in CI, fetch the whole history",
        remedy="git fetch --unshallow",
    )


class _Branch:
    def __init__(self, files: Files, fork: str) -> None:
        self._files, self._fork = files, fork
        self._at: dict[str, Files] = {}
        self._versions: dict[str, list[str]] = {}

    def broke(self, source: Source) -> bool:
        """Whether the source stood at the fork or at any commit since, or was cited since."""
        path = source.path
        if path is None or source.fingerprint is None:
            return False
        if source.commit in self._commits:
            return True
        if path not in self._versions:
            by_entry = {self._files_at(c).worktree.committed(path): c for c in self._commits}
            by_entry.pop(self._files_at(self._fork).worktree.committed(path), None)
            self._versions[path] = [self._fork, *by_entry.values()]
        return any(locate(self._files_at(commit), source).path for commit in self._versions[path])

    @cached_property
    def _commits(self) -> set[str]:
        return set(self._files.worktree.git_at_root("rev-list", f"{self._fork}..HEAD", "--"))

    def _files_at(self, commit: str) -> Files:
        if commit not in self._at:
            self._at[commit] = self._files.at(commit)
        return self._at[commit]
