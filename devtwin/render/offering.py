"""What `offer` and `accept` report."""

from typing import TYPE_CHECKING

from devtwin.model.text import counted, inline, quoted

if TYPE_CHECKING:
    from devtwin.verbs.finding.history import LogLine
    from devtwin.verbs.offering import Accepted, Offered


def offered_text(done: "Offered") -> str:
    if not done.writes:
        return "Nothing to offer: the team's board has every write of this clone."
    return (
        f"Offered {counted(done.writes, 'write')} on the branch {inline(done.branch)} of "
        f"{inline(done.remote)}. Someone who may push the board takes them in with:\n"
        f"  {inline(done.command)}"
    )


def offers_text(found: "Accepted") -> str:
    """Every text in full, since agents will read it once it is on the board."""
    said = []
    for offer in found.offers:
        about = (
            f"passed over, as {offer.problem}" if offer.problem else counted(offer.writes, "write")
        )
        said.append(inline(f"{offer.branch} ({offer.commit[:12]}): {about}"))
        said += [line for event in offer.events for line in _event(event)]
    return "\n".join(said) or f"{inline(found.remote)} has no offer with a write that is new here."


def _event(line: "LogLine") -> list[str]:
    facts = [line.event.get(name) for name in ("kind", "status")]
    what = ", ".join(dict.fromkeys(each for each in (*line.what, *facts) if isinstance(each, str)))
    title, body = (line.event.get(name) for name in ("title", "body"))
    texts = dict.fromkeys([None if title == line.title else title, body, line.text])
    return [
        "  " + inline(f"{line.ref} {line.title}: {what or line.type}, by {line.actor}"),
        *(quoted(text, "    > ") for text in texts if text and isinstance(text, str)),
    ]


def taken_text(done: "Accepted") -> str:
    writes = counted(sum(offer.writes for offer in done.offers), "write")
    return f"Took in {writes}. Your next push or sync shares them; the branch can then be deleted."
