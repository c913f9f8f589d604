"""What a session still owes when its turn ends."""

from devtwin.agents import own_changes
from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.unpushed import unpushed_commits
from devtwin.git.repository import Repository
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.ids import short
from devtwin.model.text import is_off
from devtwin.render.style import command
from devtwin.sync.remote import remote_names
from devtwin.verbs import stopping
from devtwin.verbs.session import Session

CHECKS = (*stopping.CHECKS, "stale", "notes")
_MOST_MENTIONS = 3


def my_stop_reason(session: Session, memory: SessionMemory) -> str | None:
    """`stop_reason` for this worktree as it stands. It writes nothing to the board."""
    checks, worktree = set(chosen_checks(session.git)), session.worktree
    assert worktree
    if not remote_names(session.git):
        checks.discard("unpushed")
    dirty = own_changes.uncommitted(session, memory) if checks & {"uncommitted", "stale"} else []
    unpushed = unpushed_commits(worktree) if "unpushed" in checks else 0
    mentions = {
        **(_made_stale(session, memory, dirty) if "stale" in checks else {}),
        **(_without_a_note(session, memory) if "notes" in checks else {}),
    }
    unheard = memory.unheard(mentions)
    due = [key for key in mentions if key in unheard][:_MOST_MENTIONS]
    reason = stopping.stop_reason(
        session,
        uncommitted=dirty,
        unpushed=unpushed,
        checks=checks.intersection(stopping.CHECKS),
        first=[mentions[key] for key in due],
    )
    if reason:
        memory.tell(due)
    return reason


def _made_stale(session: Session, memory: SessionMemory, dirty: list[str]) -> dict[str, str]:
    """A step for each record that held when the session began, and not after its edits."""
    if not (edited := {*dirty, *memory.files("wrote")}):
        return {}
    from devtwin.agents.reminders import how_to_settle, watched_cards

    around = {"/".join(p.split("/")[:n]) for p in edited for n in range(p.count("/") + 2)}
    if not any(place.path in around for card in watched_cards(session) for place in card.places):
        return {}
    from devtwin.render import lines
    from devtwin.verbs.records.staleness import Comparison, went_stale

    try:
        checked = went_stale(session, Comparison(session, memory.latest("head") or "HEAD"))
    except DevtwinError:
        # There is no commit yet, or the session went to a history of its own.
        return {}
    return {
        f"made stale {record.id} {record.revalidated_at}": (
            f"Your edits made {short(record.id)} stale. Its title:\n"
            f"  > {lines.title(record.title)}\n  "
            + how_to_settle(session, [record]).replace("\n", "\n  ")
        )
        for record in checked.items
        if any(around & {source.path, *source.imports} for source, _ in checked.places[record.id])
    }


def _without_a_note(session: Session, memory: SessionMemory) -> dict[str, str]:
    """A step for each task that it holds, and has not commented on since it claimed it."""
    state, steps = session.state, {}
    for card in session.tasks().held:
        # A history is slow to load, so it is looked at only until the matter is settled.
        if not memory.unheard([key := f"note on {card.id}"]):
            continue
        own = (each.event.type for each in state.history(card.id) if each.actor == session.identity)
        if [kind for kind in own if kind in ("task.claim", "task.comment")][-1:] == [
            "task.comment"
        ]:
            memory.tell([key])
            continue
        note = command("task comment", task=state.typed_ref(card), text="TEXT")
        steps[key] = (
            f"You hold {state.ref(card)} and left no note on it. Close it, or say where it "
            f"stands: {note}"
        )
    return steps


def chosen_checks(repository: Repository) -> list[str]:
    setting = repository.config.get("devtwin.stop", ["all"])[-1].strip().lower()
    if setting in ("all", "true", "yes", "on", "1"):
        return list(CHECKS)
    if is_off(setting):
        return []
    words = setting.replace(",", " ").split()
    if not set(words) <= set(CHECKS):
        raise invalid(
            f"devtwin.stop is {setting!r}, but it takes off, or any of {', '.join(CHECKS)}",
            remedy=f"git config devtwin.stop {','.join(CHECKS)}",
        )
    return words
