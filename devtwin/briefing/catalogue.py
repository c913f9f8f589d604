"""What a brief needs of all of a project's records. It is kept until one of them changes."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from devtwin.briefing.context import Catalogue, live_cards
from devtwin.model.project import Project
from devtwin.model.record import RecordCard
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State
from devtwin.store.tables import Table

#: How many places a kind gets for each one of any other kind.
_SHARES = {Kind.CONSTRAINT: 4, Kind.DECISION: 3, Kind.COMMAND: 2}
# Worktrees on other branches have other catalogues. Each takes one of so many slots.
_SLOTS = 8


def catalogue(state: State, project: Project, cache: Checkpoint, root: str) -> Catalogue:
    limited = (card for card in state.limited_records if card.project in project.ids)
    ended = {card.id for card in limited if state.has_outlived_its_branch(card)}
    checksum = state.live_checksum(sorted(project.ids), sorted(ended))
    slot = crc32(root.encode(errors="replace")) % _SLOTS
    table = Table(cache, f"{slot} {project.id} ", 1, Catalogue)
    if checksum is not None and (kept := table.get("")) and kept.checksum == checksum:
        return kept
    live = live_cards(state, project)
    adopted = [card for card in live if card.status != RecordStatus.PROPOSED]
    current = [card for card in adopted if card.id not in ended]
    made = Catalogue(
        checksum,
        ids=[card.id for card in current],
        sizes=[card.body_bytes for card in current],
        by_turns=_by_turns(current),
        unknown=[card.id for card in current if card.kind == Kind.UNKNOWN],
        disputed=[card.id for card in current if card.status == RecordStatus.DISPUTED],
        proposed=[
            {"id": c.id, "title": c.title} for c in live if c.status == RecordStatus.PROPOSED
        ],
        unchecked=sum(not card.places for card in adopted),
    )
    if checksum is not None:
        table.set("", made)
        cache.save()
    return made


def _by_turns(cards: Sequence[RecordCard]) -> list[str]:
    taken: Counter[Kind] = Counter()
    turns = dict.fromkeys((card.id for card in cards), 0.0)
    # The build commands, which onboarding read, come before those that were added since.
    for card in sorted(cards, key=lambda c: not (c.is_onboarded and c.kind == Kind.COMMAND)):
        turns[card.id] = taken[card.kind] / _SHARES.get(card.kind, 1)
        taken[card.kind] += 1
    return sorted(turns, key=turns.__getitem__)
