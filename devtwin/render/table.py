"""Aligned columns."""

from collections.abc import Sequence

from devtwin.model.text import inline

_NARROWEST = 16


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

    return set_cell_size(text, width - 1) + "…"


def table(head: Sequence[str], rows: Sequence[Sequence[str]], width: int | None = None) -> str:
    """Empty columns are left out. With a width, the widest ones give way until the table fits."""
    columns = [[name, *(inline(row[n]) for row in rows)] for n, name in enumerate(head)]
    columns = [column for column in columns if any(column[1:])]
    widths = [max(map(width_of, column)) for column in columns]
    while width and sum(widths) + 2 * (len(widths) - 1) > width:
        if max(widths) <= _NARROWEST and len(columns) > 2:
            dropped = max(n for n, column in enumerate(columns) if column[0] != "title")
            del columns[dropped]
            widths = [max(map(width_of, column)) for column in columns]
        elif max(widths) > 1:
            widths[widths.index(max(widths))] -= 1
        else:
            break
    lines = ("  ".join(map(fitted, cells, widths)).rstrip() for cells in zip(*columns, strict=True))
    return "\n".join(lines)
