"""What a purge will erase, has erased, and cannot reach."""

from typing import TYPE_CHECKING

from devtwin.model.text import counted, inline
from devtwin.render import lines
from devtwin.render.style import command, ref

if TYPE_CHECKING:
    from devtwin.verbs.purging import Purge

OUT_OF_REACH = (
    "A purge cannot reach a host's unreachable objects, backups and forks; a clone that never "
    "fetches again; exports, handoffs and imported files; or what people and agents have already "
    "read. If this was a secret, rotate it."
)
_MOST_ITEMS = 50


def purge_text(purge: "Purge") -> str:
    if purge.format:
        said = [f"{'Took' if purge.done else 'This takes'} back format {purge.format}."]
        if purge.done:
            return "\n".join([*said, f"Next: {command('sync')}"])
        return "\n".join([*said, "Do it only if no one uses a devtwin that writes that format."])
    verb = "Erased" if purge.done else "This erases, for good,"
    said = [f"{verb} text in {counted(purge.files, 'file')} of the board and its history:"]
    for item in purge.items[:_MOST_ITEMS]:
        # What was erased is not printed once more.
        title = "" if purge.done else f" {lines.title(item.title)}"
        said.append(f"  {ref(item.ref)}{title} ({inline(', '.join(item.what))})")
    said += [f"  and {rest:,} more"] if (rest := len(purge.items[_MOST_ITEMS:])) else []
    said += [f"It stays in {place}." for place in purge.left_in]
    if purge.shared:
        said.append(
            f"The remote has it until the next push or {command('sync')}, which replaces the "
            "board's history there. Each other clone then drops it after its next fetch."
        )
    else:
        said.append(
            "The remote's board is not known to have it, and no push will send it. If you "
            f"offered it, the next push or {command('sync')} replaces the offer."
        )
    if purge.guessable:
        said.append(
            "What stays on the board can confirm a guess at it: an id that was made from the "
            "text, or the hash of a file that it was read from or shared in."
        )
    return "\n".join([*said, OUT_OF_REACH])
