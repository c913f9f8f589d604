"""`check --guides`: what the agents' guides and the imported decisions name that is gone."""

from devtwin.briefing.guides import guides_in
from devtwin.git.history import History
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.search.dead_references import DeadReference, DeadReferences
from devtwin.verbs.session import Session


@frozen
class DeadInGuides:
    items: list[DeadReference]
    total: int
    #: How many documents were read.
    checked: int
    #: The clone lacks the history to tell of most names whether they were ever there.
    shallow: bool


def check_guides(session: Session) -> DeadInGuides:
    """It needs no board, but only a board says which decisions still hold."""
    state, worktree = session.state, session.git and session.worktree
    assert worktree
    cards = (c for c in state.live_records if c.status != RecordStatus.PROPOSED)
    records = (state.record(card.id) for card in cards if card.kind == Kind.DECISION)
    imported = (r for r in records if r and r.origin and session.sees(r.project))
    decisions = {source.path for record in imported for source in record.sources[:1] if source.path}
    guides, decisions = guides_in(worktree), set(filter(worktree.sees, decisions))
    found = DeadReferences(worktree, History(worktree)).find(guides, decisions)
    is_shallow = bool(session.branches.shallow_checksum)
    return DeadInGuides(found, len(found), len({*guides, *decisions}), is_shallow)
