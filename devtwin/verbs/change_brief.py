"""`brief --base`: what a reviewer of a branch should know of the records."""

from devtwin.briefing.context import NOTICE
from devtwin.briefing.selection import current_cards
from devtwin.model.events.undo import was_added_in_error
from devtwin.model.project import with_folders
from devtwin.model.record import Record, tied_path
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, Kind
from devtwin.verbs.records.staleness import BranchWrite, Comparison, went_stale
from devtwin.verbs.session import Session

_BINDING_KINDS = (Kind.CONSTRAINT, Kind.DECISION)
_ELSEWHERE = (Freshness.DIFFERENT_BRANCH, Freshness.DIFFERENT_REVISION)


@frozen(kw_only=True)
class ChangeBrief:
    notice: str = NOTICE
    project: str
    #: The base as it was named, and the commit where the branch left it.
    base: str
    fork: str
    changed_files: int
    #: The constraints and decisions on the files that the branch changes.
    records: list[Record]
    stale: list[Record]
    writes: list[BranchWrite]


def change_brief(session: Session, *, base: str) -> ChangeBrief:
    """Uncommitted changes count. It is made to be posted, so it holds no private record."""
    branch, state = Comparison(session, base), session.state
    touched, records = with_folders(branch.changed_paths), []
    for project in session.projects_at(session.git.folder):
        checker = session.checker(project)
        cards = (c for c in current_cards(state, project) if c.kind in _BINDING_KINDS)
        for record in checker.check_all(state.record(card.id) for card in cards):
            cited = [source.path for source in record.sources]
            moved = [verdict.path for verdict in checker.verdicts(record)]
            if not touched.isdisjoint([*cited, *moved, *map(tied_path, record.ties)]):
                records.append(checker.labelled(record))
        checker.remember()

    def is_shared(record: Record) -> bool:
        return record.id not in state.private_ids

    def is_undone(record: Record) -> bool:
        return record.retired and was_added_in_error(state.history(record.id))

    writes = (w for w in branch.writes() if not is_undone(w.record))
    return ChangeBrief(
        project=session.project.id,
        base=base,
        fork=branch.fork,
        changed_files=len(branch.changed_paths),
        records=[each for each in records if is_shared(each) and each.freshness not in _ELSEWHERE],
        stale=list(filter(is_shared, went_stale(session, branch).items)),
        writes=[write for write in writes if is_shared(write.record)],
    )
