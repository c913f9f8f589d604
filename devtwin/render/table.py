"""Aligned columns."""

from collections.abc import Sequence

from devtwin.model.text import inline
from devtwin.render.style import Tone, painted, tone_of

_GAP = "  "
# Room for the longest label, `needs-revalidation`.
_NARROWEST = 18
# When a table is too wide, the other columns go before these do.
_KEPT = ("title", "freshness", "item", "what")
_REFS = ("task", "record", "item")


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def fitted(text: str, width: int) -> str:
    """Padded, or cut with an ellipsis, to exactly that many terminal cells."""
    if (spare := width - width_of(text)) >= 0:
        return text + " " * spare
    if text.isascii():
        return text[: width - 1] + "…"
    from rich.cells import set_cell_size

    return fitted(set_cell_size(text, width - 1).rstrip() + "…", width)


def cell(text: str, width: int, tone: Tone | None) -> str:
    padded = fitted(text, width)
    return painted(padded.rstrip(), tone) + padded[len(padded.rstrip()) :]


def wrapped(text: str, width: int, most_lines: int) -> list[str]:
    """One line of text as several, broken at spaces where it has any."""
    said: list[str] = []
    while width_of(text) > width and len(said) < most_lines - 1:
        from rich.cells import chop_cells

        start = chop_cells(text, width)[0]
        space = text.rfind(" ", len(start) // 2, len(start) + 1)
        end = space if space > 0 else len(start)
        said.append(text[:end])
        text = text[end:].lstrip()
    return [*said, fitted(text, width).rstrip()]


def table(head: Sequence[str], rows: Sequence[Sequence[str]], width: int | None = None) -> str:
    """Empty columns are left out. With a width, so are those that would crowd out the title."""
    given = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    columns = [list(map(inline, column)) for column in given]
    widths = {index: max(map(width_of, column)) for index, column in enumerate(columns)}
    if width:
        widths = _narrowed([column[0] for column in columns], widths, width)

    def tone(index: int, row: int) -> Tone | None:
        return Tone.REF if row and given[index][0] in _REFS else tone_of(given[index][row])

    cells = (
        [cell(text, size, tone(index, row)) for row, text in enumerate(columns[index])]
        for index, size in widths.items()
    )
    return "\n".join(_GAP.join(row).rstrip() for row in zip(*cells, strict=True))


def _narrowed(names: list[str], wanted: dict[int, int], room: int) -> dict[int, int]:
    """The width of each column that stays, by its index."""
    widths = {
        index: min(size, max(room * 2 // 5, _NARROWEST) if names[index] == "title" else _NARROWEST)
        for index, size in wanted.items()
    }

    def spare() -> int:
        return room - sum(widths.values()) - len(_GAP) * (len(widths) - 1)

    while spare() < 0 and len(widths) > 2:
        others = [index for index in widths if names[index] != "title"][1:]
        del widths[max(others, key=lambda index: (names[index] not in _KEPT, index))]
    for index in reversed(widths):
        widths[index] = max(widths[index] + min(spare(), 0), 1)
    # What is left goes to the title first.
    for index in sorted(widths, key=lambda index: names[index] != "title"):
        widths[index] = min(wanted[index], widths[index] + max(spare(), 0))
    return widths
