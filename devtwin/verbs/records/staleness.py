"""`check`: which records went stale, and which of them on this branch."""

from attrs import Factory, evolve, field

from devtwin.briefing.selection import current_cards
from devtwin.briefing.suggestions import Suggestion, reverted
from devtwin.evidence.files import Files
from devtwin.model.plain import INTERNAL
from devtwin.model.project import is_within
from devtwin.model.record import Record
from devtwin.model.source import Source
from devtwin.model.values import frozen
from devtwin.model.vocabulary import STALE
from devtwin.verbs.records.comparing import BranchWrite, Comparison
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
    #: With a base: what the branch did to records. None of it fails the check.
    writes: list[BranchWrite] = Factory(list)
    #: Predecessors of stale records whose own code is back.
    suggestions: list[Suggestion] = Factory(list)


def check(session: Session, *, base: str | None = None) -> Checked:
    """Covers the current project and those in folders below the current one."""
    branch = Comparison(session, base) if base else None
    checked = went_stale(session, branch)
    return evolve(checked, writes=branch.writes()) if branch else checked


def went_stale(session: Session, branch: Comparison | None) -> Checked:
    state, here = session.state, session.repository.folder if session.repository else ""
    stale, places, checked = [], {}, 0
    suggestions: list[Suggestion] = []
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
                and (
                    branch.broke(record, source) if branch else not _is_local(checker.files, source)
                )
            ]
            if places[record.id]:
                stale.append(record)
                suggestions += reverted(state, checker, [record])
        checker.remember()
    return Checked(
        stale, len(stale), checked, branch.fork if branch else None, places, suggestions=suggestions
    )


def _is_local(files: Files, source: Source) -> bool:
    """An ignored file is missing from every fresh clone, which must not fail CI for good."""
    return source.fingerprint is None and files.worktree.is_ignored(source.path or "")
