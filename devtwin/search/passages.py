"""The part of a text that says most about a query.

It looks for how the terms start, and stems nothing: a page of hits may hold a megabyte of text.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from devtwin.model.record import Record
from devtwin.model.text import one_line
from devtwin.search.words import Term

_MOST_CHARACTERS = 100_000
_MOST_TERMS = 24
_MOST_OFFSETS = 12
_LONG_WORD = 20


def _plain(text: str) -> str:
    """Lower case and without accents, letter for letter, so that offsets in it stay the same."""
    if text.isascii():
        return text.lower()
    return text.translate({ord(c): unicodedata.normalize("NFD", c.lower())[0] for c in set(text)})


def _offsets(plain: str, term: Term) -> Iterator[int]:
    stem = _plain("".join(term.phrase))
    # The stem of `retry` is `retri`, and that of `hoping` is `hope`.
    start, offset = stem[:-1] if stem[3:] and stem[-1] in "ie" else stem, -1
    while (offset := plain.find(start, offset + 1)) >= 0:
        if stem[3:] or not stem.isascii() or not plain[offset - 1 : offset].isalpha():
            yield offset


def prose_of(record: Record) -> str:
    """What an imported decision chose, then its document without the title."""
    if not record.full_text:
        return record.body
    return record.body + "\n" + re.sub(r"\A# .*", "", record.full_text)


def weight_in(text: str, terms: Sequence[Term]) -> float:
    plain = _plain(text[:_MOST_CHARACTERS])
    return sum(term.weight for term in terms if next(_offsets(plain, term), None) is not None)


def passage(text: str, terms: Sequence[Term], size: int) -> str:
    """About `size` characters on one line, with an ellipsis where the text goes on."""
    text = one_line(text[:_MOST_CHARACTERS])
    plain, weightiest = _plain(text), sorted(terms, key=lambda term: -term.weight)[:_MOST_TERMS]
    found = sorted((p, t) for t in weightiest for p in islice(_offsets(plain, t), _MOST_OFFSETS))
    start, best, lead = 0, 0.0, size // 4
    for first, (offset, _) in enumerate(found):
        near = {term for p, term in found[first : first + lead] if p < offset + size - 2 * lead}
        if (weight := sum(term.weight for term in near)) > best:
            start, best = offset - lead, weight
    start = min(start, len(text) - size + _LONG_WORD) if start > lead and text[size:] else 0
    if start > 0 and (space := text.rfind(" ", max(start - _LONG_WORD, 0), start)) >= 0:
        start = space + 1
    return "…" * (start > 0) + text[start : start + size].strip() + "…" * (start + size < len(text))
