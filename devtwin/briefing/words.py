"""Text as searchable words: no case or accents, names split up, CJK letter by letter."""

import re
import unicodedata
from functools import cache

# Thai, kana, Han and Hangul, whose words are not set apart by spaces or take endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NO_ACCENT_TO_DROP = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER = frozenset(
    "a about after all also an and any are as at be because been before but by can do does for "
    "from has have how i if in into is it its make may must no not of on or our should so some "
    "than that the their then there these they this to up us use was we were what when where "
    "which who why will with would you your".split()
)

#: Spellings of one word of a query. A text has the term if it holds any of them.
Term = tuple[str, ...]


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


def searchable(text: str) -> str:
    """Words with a space on either side, so that `" pre"` finds each that starts with pre."""
    if not text.isascii():
        text = _unspaced().sub(lambda run: f" {' '.join(run[0])} ", _unaccented(text))
    spellings = (each for word in _WORD.findall(text) for each in _spellings(word))
    return f" {_folded(' '.join(spellings))} "


def terms(query: str) -> list[Term]:
    pieces = [query] if query.isascii() else _unspaced().split(_unaccented(query))
    found: list[Term] = []
    for place, piece in enumerate(pieces):
        if place % 2:
            pairs = (piece[start : start + 2] for start in range(max(len(piece) - 1, 1)))
            found += [(searchable(pair).rstrip(),) for pair in pairs]
        else:
            spelled = map(_spellings, _WORD.findall(piece))
            found += [tuple(" " + _folded(each) for each in word) for word in spelled]
    return list(dict.fromkeys(found))


def telling_terms(prose: str) -> list[Term]:
    """The terms of a description of work: no filler, and stems so that `caching` finds `cache`."""
    kept = (term for term in terms(prose) if term[0][1:] not in _FILLER and len(term[0]) > 2)
    return list(dict.fromkeys(tuple(map(_stem, term)) for term in kept))


def _stem(spelling: str) -> str:
    if len(spelling) < 5 and spelling.isascii():
        # As a prefix, `log` would be found in `login`.
        return spelling + " "
    return re.sub(r"(?<=\w{4})(?:ing|ies|ed|es|e|s|y)$", "", spelling)


def telling_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in searchable(text).split() if word not in _FILLER}
