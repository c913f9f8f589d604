"""Text as searchable words: no case, accents or endings, names split up, CJK letter by letter."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

# Thai, kana, Han and Hangul, whose words are not set apart by spaces or take endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# C++, C# and F# keep their signs.
_WORD = re.compile(r"[A-Za-z](?:\+\+|#)(?!\w)|[^\W_]+")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=\w.)")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NO_ACCENT_TO_DROP = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER = frozenset(
    "a about after all also an and any are as at be because been before but by can do does for "
    "from has have how i if in into is it its make may must no not of on or our should so some "
    "than that the their then there these they this to up us use was we were what when where "
    "which who why will with would you your".split()
)
# Nearly every task has some of these. In a title, one alone would tie it to unrelated records.
_CHORES = frozenset(
    "add between change create currently each ensure existing fix get implement improve instead "
    "just like more move need needs new now only other please remove same see set show still "
    "support try update used uses using via want without work".split()
)
_TITLE_WORDS = 16
_MOST_CHARACTERS = 20_000
_MOST_TERMS = 128
# A text's first line says what it is about, and a word that it repeats matters more.
_FIRST_LINE_WEIGHT = 3
_REPEAT_POWER = 0.7
_local = threading.local()


#: Stems that stand in a row.
Phrase = tuple[str, ...]


class Term(NamedTuple):
    """One word of a query."""

    #: Its stem, or two letters of a script that has no spaces.
    phrase: Phrase
    #: What else counts, for less: a name's parts in a row, a word that starts so, or an author.
    parts: Phrase = ()
    start: str = ""
    or_author: bool = False
    weight: float = 1


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"([{_UNSPACED}]+)")


def _unaccented(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else text.casefold().translate(_NO_ACCENT_TO_DROP)


def _spellings(word: str) -> list[str]:
    if word.islower() or (word.istitle() and word.isalpha()) or not _HUMP.search(word):
        return [word]
    return [word, _HUMP.sub(" ", word)]


def _stems(words: list[str]) -> list[str]:
    # A stemmer serves one thread at a time.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer("english")
    stems: list[str] = _local.stemmer.stemWords(words)
    return stems


def _words(text: str) -> list[str]:
    if text.isascii() and text.isalpha() and text[1:].islower():
        return [text.lower()]
    if not text.isascii():
        text = _unspaced().sub(lambda run: f" {' '.join(run[0])} ", _unaccented(text))
    words = " ".join(_WORD.findall(text))
    if _INNER_CAPITAL.search(words):
        words = " ".join(each for word in words.split() for each in _spellings(word))
    return _folded(words).split()


@lru_cache(maxsize=1 << 14)
def stems_of(text: str) -> Phrase:
    return tuple(_stems(_words(text)))


def _written(query: str) -> Iterator[tuple[str, Term]]:
    """Each word as typed, with its term."""
    pieces = [query] if query.isascii() else _unspaced().split(_unaccented(query))
    for index, piece in enumerate(pieces):
        if index % 2:
            pairs = (piece[start : start + 2] for start in range(max(len(piece) - 1, 1)))
            yield from (
                (pair, Term(stems_of(pair), or_author=True)) for pair in pairs if pair.isalpha()
            )
            continue
        for word in _WORD.findall(piece):
            whole, *parts = map(_folded, _spellings(word))
            start = whole if whole[1:] and not parts else ""
            yield whole, Term(tuple(_stems([whole])), stems_of("".join(parts)), start, True)


def terms(text: str, *, loosely: bool = True) -> list[Term]:
    """The terms of a query or of a description of work, in its order.

    Small words are left out, unless `loosely` and there are no others.
    """
    written = list(_written(text := text[:_MOST_CHARACTERS]))
    idle = _FILLER if loosely or len(written) > _TITLE_WORDS else _FILLER | _CHORES
    kept = [term for word, term in written if word not in idle]
    kept = kept or [term for _, term in written if loosely]
    counts = Counter(term.phrase for term in kept)
    first_line = {term.phrase for _, term in _written(text.strip().partition("\n")[0])}
    found = [
        (term if loosely else Term(phrase))._replace(
            weight=counts[phrase] ** _REPEAT_POWER
            * (_FIRST_LINE_WEIGHT if phrase in first_line else 1)
        )
        for phrase, term in {term.phrase: term for term in kept}.items()
    ]
    weightiest = set(sorted(found, key=lambda term: -term.weight)[:_MOST_TERMS])
    return [term for term in found if term in weightiest]


def telling_words(text: str) -> set[str]:
    return set(_stems([word for word in _words(text.lower()) if word not in _FILLER]))
