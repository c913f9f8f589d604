"""What a merge must not settle silently. Each stays in the brief until someone does."""

from collections.abc import Iterator

from attrs import frozen

from devtwin.briefing.tasks import Tasks
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip
from devtwin.store.state import State

_MOST_NAMED = 8


@frozen
class Conflict:
    #: `rival-claims`, `rival-successors` or `cycle`.
    kind: str
    ids: tuple[str, ...]
    message: str
    remedy: Remedy


def conflicts(tasks: Tasks, identity: str) -> list[Conflict]:
    return [*_rival_claims(tasks, identity), *_rival_successors(tasks), *_cycles(tasks)]


def _rival_claims(tasks: Tasks, identity: str) -> Iterator[Conflict]:
    for card in sorted(card for card in tasks.open if len(card.claimants) > 1):
        holder, *rivals = card.claimants
        ref = tasks.state.typed_ref(card)
        if identity in rivals:
            message = (
                f"you lost #{ref} to {holder}, who claimed it in another clone; stop work on it"
            )
            remedy = Remedy("task release", task=ref)
        else:
            losers = " or ".join(rivals[:_MOST_NAMED])
            message = f"#{ref} was claimed in several clones: {holder} holds it, not {losers}"
            remedy = Remedy("task release", task=ref, rivals=True)
        yield Conflict("rival-claims", (card.id,), message, remedy)


def _rival_successors(tasks: Tasks) -> Iterator[Conflict]:
    state, reported = tasks.state, set()
    for record_id in sorted(state.forks):
        record, heads = state.record(record_id), tuple(live_successors(state, record_id))
        if record is None or record.project not in tasks.project.ids:
            continue
        if heads[1:] and heads not in reported:
            reported.add(heads)
            rivals = filter(None, map(state.record, heads[:_MOST_NAMED]))
            names = " and ".join(f'{short(each.id)} "{clip(each.title, 60)}"' for each in rivals)
            yield Conflict(
                "rival-successors",
                (record_id, *heads),
                f"{names} each superseded {short(record_id)}; retire one, such as the older",
                Remedy("record retire", record=short(heads[0])),
            )
        elif not heads and (ring := _unsettled_ring(state, record_id)) and ring not in reported:
            reported.add(ring)
            yield Conflict(
                "rival-successors",
                ring,
                f"{' and '.join(map(short, ring[:_MOST_NAMED]))} superseded each other, so none "
                "is current; add again what still holds, and retire one",
                Remedy("record retire", record=short(ring[0])),
            )


def _unsettled_ring(state: State, record_id: str) -> tuple[str, ...]:
    """The records whose line of successors leads back to this one, until one is retired."""
    lineage = list(_lineage(state, record_id))
    closed = any(record_id in each.superseded_by for each in lineage)
    settled = any(each.retired for each in lineage)
    return tuple(sorted(each.id for each in lineage)) if closed and not settled else ()


def live_successors(state: State, record_id: str) -> list[str]:
    """The live records that stand in a record's place, oldest first."""
    live = ((each.created_at, each.id) for each in _lineage(state, record_id) if each.live)
    return [each for _, each in sorted(live)]


def _lineage(state: State, record_id: str) -> Iterator[Record]:
    """A record, its successors, theirs and so on."""
    seen, pending = {record_id}, [record_id]
    while pending:
        if record := state.record(pending.pop()):
            yield record
            pending += set(record.superseded_by) - seen
            seen.update(record.superseded_by)


def _cycles(tasks: Tasks) -> Iterator[Conflict]:
    waits: dict[str, list[str]] = {}
    for card in tasks.state.open_tasks:
        if card.blocked_by:
            waits.setdefault(card.id, []).extend(card.blocked_by)
        # A closed parent waits for nothing, and a ring through it would hide a real one.
        if card.parent and tasks.state.is_open(card.parent):
            waits.setdefault(card.parent, []).append(card.id)
    for cycle in _rings(waits):
        members = list(filter(None, map(tasks.state.task, cycle)))
        if any(card.project in tasks.project.ids for card in members):
            refs = [tasks.state.typed_ref(card) for card in (*members[:_MOST_NAMED], members[0])]
            if cycle[1 % len(cycle)] in members[0].blocked_by:
                remedy = Remedy("task edit", task=refs[0], unblock=[refs[1]])
            else:
                remedy = Remedy("task edit", task=refs[1], parent="none")
            names = [f"#{ref}" for ref in refs]
            if unnamed := len(members[_MOST_NAMED:]):
                names.insert(-1, f"a chain of {unnamed:,} more, which")
            message = "a cycle of dependencies: " + " waits for ".join(names)
            yield Conflict("cycle", tuple(cycle), message, remedy)


def _rings(waits: dict[str, list[str]]) -> Iterator[list[str]]:
    """Cycles that share no task, the same ones in every clone."""
    finished: set[str] = set()
    for start in sorted(waits):
        if start in finished:
            continue
        # A dict keeps the path in order and tells in one step whether a task is on it.
        path = {start: iter(sorted(waits[start]))}
        while path:
            step = next(path[next(reversed(path))], None)
            if step is None:
                finished.add(path.popitem()[0])
            elif step in path:
                ring = [path.popitem()[0]]
                while ring[-1] != step:
                    ring.append(path.popitem()[0])
                finished.update(ring)
                yield ring[::-1]
            elif step in waits and step not in finished:
                path[step] = iter(sorted(waits[step]))
