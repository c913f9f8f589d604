"""The part of a text that says most about a query."""

from collections.abc import Sequence

from devtwin.model.text import one_line
from devtwin.search.words import Term, searchable

_LONG_WORD = 20
_MOST_CHARACTERS = 100_000


def weight_in(text: str, terms: Sequence[Term]) -> float:
    words = searchable(text)
    return sum(term.weight for term in terms if term.is_in(words))


def passage(text: str, terms: Sequence[Term], size: int) -> str:
    """About `size` characters on one line, with an ellipsis where the text goes on."""
    text = one_line(text[:_MOST_CHARACTERS])
    start = 0
    # Halving finds the place in a few looks, however long the text is.
    span = len(text)
    while span > size:
        span = max(span // 2, size)
        step = max(span // 4, 1) if span == size else span // 2
        starts = range(start, min(start + span, len(text) - span) + step, step)
        weights = [weight_in(text[each : each + span], terms) for each in starts]
        # A later window must be clearly better, as a text's start usually says most.
        best = [each for each, w in zip(starts, weights, strict=True) if w >= 0.9 * max(weights)]
        start = best[len(best) // 2] if span == size and best[0] else best[0]
    start = max(min(start, len(text) - size + _LONG_WORD), 0)
    if start and (space := text.rfind(" ", max(start - _LONG_WORD, 0), start)) >= 0:
        start = space + 1
    return "…" * (start > 0) + text[start : start + size].strip() + "…" * (start + size < len(text))
