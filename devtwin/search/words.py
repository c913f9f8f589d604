"""Text as searchable words: no case or accents, names split up, CJK letter by letter."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

# Thai, kana, Han and Hangul, whose words are not set apart by spaces or take endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_WORD = re.compile(r"[^\W_]+")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=\w.)")
_PATH = re.compile(r"[\w./@+-]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ies|ied|(?<=[sx])es|(?<=[cs]h)es|(?<![sui])s)$|(?<=\w{4})(?:ing|ed)$"
)
_NO_ACCENT_TO_DROP = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER = frozenset(
    "a about after all also an and any are as at be because been before but by can do does for "
    "from has have how i if in into is it its make may must no not of on or our should so some "
    "than that the their then there these they this to up us use was we were what when where "
    "which who why will with would you your".split()
)
# Nearly every task has some of these, whatever it is about.
_CHORES = frozenset(
    "add between change create currently each ensure existing fix get implement improve instead "
    "just like more move need needs new now only other please remove same see set show still "
    "support try update used uses using via want without work".split()
)
# A description's first words say what the work is. Each term costs a scan, so few others count.
LEADING_TERMS = 10
_FURTHER_TERMS = 14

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
    words = " ".join(_WORD.findall(text))
    if not _INNER_CAPITAL.search(words):
        return f" {_folded(words)} "
    return f" {_folded(' '.join(each for word in words.split() for each in _spellings(word)))} "


def _written(query: str) -> list[Term]:
    pieces = [query] if query.isascii() else _unspaced().split(_unaccented(query))
    found: list[Term] = []
    for place, piece in enumerate(pieces):
        if place % 2:
            pairs = (piece[start : start + 2] for start in range(max(len(piece) - 1, 1)))
            found += [(letters,) for pair in pairs if (letters := searchable(pair).rstrip())]
        else:
            spelled = map(_spellings, _WORD.findall(piece))
            found += [tuple(" " + _folded(each) for each in word) for word in spelled]
    return found


def _is_filler(term: Term) -> bool:
    return term[0][1:] in _FILLER


def terms(query: str) -> list[Term]:
    """The terms of a search. A question's small words are left out, and `caching` finds `cache`."""
    written = list(dict.fromkeys(_written(query)))
    kept = [term for term in written if not _is_filler(term)] or written
    return [tuple(dict.fromkeys([*term, *_other_forms(term[0])])) for term in kept]


def _other_forms(spelling: str) -> Term:
    stem = _uninflected(spelling)
    return () if stem == spelling else _forms(stem)


def _uninflected(word: str) -> str:
    stem = _ENDING.sub("y" if word.endswith(("ies", "ied")) else "", word)
    is_doubled = word.endswith(("ing", "ed")) and stem != word and stem[-1] == stem[-2]
    return stem[:-1] if is_doubled and stem[-1] not in "lsfzd" else stem


def _forms(stem: str) -> Term:
    if not stem.isascii():
        return (stem,)
    if len(stem) < 5:
        # As a prefix, `log` would be found in `login`.
        endings = (" ", "s ", "es ", "ed ", "ing ", f"{stem[-1]}ed ", f"{stem[-1]}ing ")
        return tuple(stem + ending for ending in endings)
    if stem[-1] == "y":
        return stem, stem[:-1] + "ie"
    return (stem, stem[:-1] + "ing ") if stem[-1] == "e" else (stem,)


def telling_terms(prose: str) -> list[Term]:
    """The terms of a description of work: its first, then its most repeated and longest."""
    written = (term for term in _written(prose) if not _is_filler(term) and len(term[0]) > 2)
    telling = (term for term in written if term[0][1:] not in _CHORES)
    counts = Counter((*_forms(_uninflected(term[0])), *term[1:]) for term in telling)
    found = list(counts)
    further = sorted(found[LEADING_TERMS:], key=lambda term: -counts[term] * len(term[0][:12]))
    return found[:LEADING_TERMS] + further[:_FURTHER_TERMS]


@lru_cache(maxsize=8192)
def _root(word: str) -> str:
    return _uninflected(word).removesuffix("e")


def telling_words(text: str) -> set[str]:
    return {_root(word) for word in searchable(text.lower()).split() if word not in _FILLER}


def paths_named(text: str) -> set[str]:
    """The words of a text that look like paths: `src/auth`, `docs/`, `app.py` or `Makefile`."""
    marked = (w for w in text.split() if "/" in w or "." in w[:-1] or "file" in w)
    words = (w.rstrip(".").removeprefix("./") for each in marked for w in _PATH.findall(each))
    looks = (w for w in words if "/" in w or "." in w or (w.endswith("file") and w[0].isupper()))
    return {word.rstrip("/") for word in looks} - {""}
