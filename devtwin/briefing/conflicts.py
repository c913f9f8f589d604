"""What a merge must not settle silently. Each stays in the brief until someone does."""

from collections import defaultdict
from collections.abc import Iterator

from devtwin.briefing.tasks import Tasks, by_urgency
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus, Word
from devtwin.store.state import State

_MOST_NAMED = 8
_MOST_RIVALS = 20


class ConflictKind(Word):
    CLAIMS = "rival-claims"
    FINISH = "rival-finish"
    ANSWERS = "rival-answers"
    SUCCESSORS = "rival-successors"
    CYCLE = "cycle"


@frozen
class Conflict:
    kind: ConflictKind
    ids: tuple[str, ...]
    message: str
    remedy: Remedy


def conflicts(tasks: Tasks) -> list[Conflict]:
    kinds = _rival_claims, _rival_answers, _rival_successors, _cycles
    return [conflict for find in kinds for conflict in find(tasks)]


def _rival_claims(tasks: Tasks) -> Iterator[Conflict]:
    for card in by_urgency(card for card in tasks.under_way if card.rivals):
        ref, winner = tasks.state.typed_ref(card), card.assignee or "someone"
        losers = " or ".join(rival.name for rival in card.rivals[:_MOST_NAMED])
        did = "claimed" if card.hold else "finished"
        remedy = Remedy("task release", task=ref, rivals=True)
        if any(rival.is_at(tasks.reader) for rival in card.rivals):
            message = f"you lost #{ref} to {winner}, who {did} it in another clone; stop work on it"
            remedy = Remedy("task release", task=ref)
        elif card.hold:
            message = f"#{ref} was claimed in several clones: {winner} holds it, not {losers}"
        else:
            fate, by = ("in review", "from") if card.status == TaskStatus.REVIEW else ("done", "by")
            fate += f", {by} {winner}" if card.assignee else ""
            message = f"#{ref} is {fate}, but {losers} took it on in another clone"
        kind = ConflictKind.CLAIMS if card.hold else ConflictKind.FINISH
        yield Conflict(kind, (card.id,), message, remedy)


def _rival_answers(tasks: Tasks) -> Iterator[Conflict]:
    for task_id in sorted(tasks.state.rival_answers):
        if (card := tasks.card(task_id)) and card.project in tasks.project.ids:
            ref, answers = tasks.state.typed_ref(card), tasks.state.rival_answers[task_id]
            said = (f'"{clip(each.text, 100)}" by {each.author}' for each in answers[-_MOST_NAMED:])
            message = (
                f"#{ref} was answered in several clones: {' and '.join(said)}; answer it again"
            )
            remedy = Remedy("answer", task=ref, text="TEXT")
            yield Conflict(ConflictKind.ANSWERS, (task_id,), message, remedy)


def _rival_successors(tasks: Tasks) -> Iterator[Conflict]:
    """A record with several live successors, or records that only supersede each other."""
    state, reported = tasks.state, set()
    lines = {record.id: record for record in _lineage(state, *state.forks)}
    live = sorted((each.created_at, each.id) for each in lines.values() if each.live)
    heads_of = _led_to(lines, [each for _, each in live], _MOST_RIVALS)
    settled = _led_to(lines, [each.id for each in lines.values() if each.retired], 1)
    unsettled = (each for each in lines.values() if not (heads_of[each.id] or settled[each.id]))
    rings = _rings({each.id: list(each.superseded_by) for each in unsettled})
    ring_of = {member: ring for ring in (tuple(sorted(each)) for each in rings) for member in ring}
    for record_id in sorted(state.forks):
        record, heads = lines.get(record_id), tuple(heads_of[record_id])
        if record is None or record.project not in tasks.project.ids:
            continue
        if heads[1:] and heads not in reported:
            reported.add(heads)
            rivals = filter(None, map(state.record, heads[:_MOST_NAMED]))
            names = " and ".join(f'{short(each.id)} "{clip(each.title, 60)}"' for each in rivals)
            message = f"{names} each superseded {short(record_id)}; retire one, such as the older"
            remedy = Remedy("record retire", record=short(heads[0]))
            yield Conflict(ConflictKind.SUCCESSORS, (record_id, *heads), message, remedy)
        elif (ring := ring_of.get(record_id)) and ring[:1] not in reported:
            reported.add(ring[:1])
            names = " and ".join(map(short, ring[:_MOST_NAMED]))
            message = (
                f"{names} superseded each other, so none is current; restore the one that holds"
            )
            remedy = Remedy("record restore", record=short(ring[0]))
            yield Conflict(ConflictKind.SUCCESSORS, ring, message, remedy)


def _led_to(records: dict[str, Record], ends: list[str], most: int) -> dict[str, list[str]]:
    """For each record, the first few of `ends` that its line of successors leads to."""
    earlier, found = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for record in records.values():
        for successor in record.superseded_by:
            earlier[successor].append(record.id)
    # Backwards from the ends, so that a long line is not walked once for each of its records.
    for end in ends:
        pending = [end]
        while pending:
            reached = found[each := pending.pop()]
            if len(reached) < most and reached[-1:] != [end]:
                reached.append(end)
                pending += earlier[each]
    return found


def live_successors(state: State, record_id: str) -> list[str]:
    """The live records that stand in a record's place, oldest first."""
    live = ((each.created_at, each.id) for each in _lineage(state, record_id) if each.live)
    return [each for _, each in sorted(live)]


def _lineage(state: State, *record_ids: str) -> Iterator[Record]:
    """Records, their successors, theirs and so on."""
    seen, pending = set(record_ids), list(record_ids)
    while pending:
        if record := state.record(pending.pop()):
            yield record
            pending += set(record.superseded_by) - seen
            seen.update(record.superseded_by)


def _cycles(tasks: Tasks) -> Iterator[Conflict]:
    state, waits = tasks.state, dict[str, list[str]]()
    pending = list(tasks.lanes.cycle_starts)
    while pending:
        # A closed task waits for nothing, and a ring through it would hide a real one.
        if (each := pending.pop()) not in waits and (card := state.open_cards.get(each)):
            waits[each] = [*tasks.left_open(card), *tasks.waits.inherited(card).blockers]
            pending += waits[each]
    for cycle in _rings(waits):
        members = list(filter(None, map(tasks.state.task, cycle)))
        if any(card.project in tasks.project.ids for card in members):
            refs = [tasks.state.typed_ref(card) for card in (*members[:_MOST_NAMED], members[0])]
            if cycle[1 % len(cycle)] in members[0].blocked_by:
                remedy = Remedy("task edit", task=refs[0], unblock=[refs[1]])
            else:
                is_child = members[1 % len(members)].parent == cycle[0]
                remedy = Remedy("task edit", task=refs[1 if is_child else 0], parent="none")
            names = [f"#{ref}" for ref in refs]
            if unnamed := len(members[_MOST_NAMED:]):
                names.insert(-1, f"a chain of {unnamed:,} more, which")
            message = "a cycle of dependencies: " + " waits for ".join(names)
            yield Conflict(ConflictKind.CYCLE, tuple(cycle), message, remedy)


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
