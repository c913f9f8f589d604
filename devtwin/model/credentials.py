"""Keeps secrets out of a store that gets pushed."""

import binascii
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from devtwin.model.credential_rules import (
    DESCRIPTION,
    NOT_SECRET,
    PLACEHOLDER,
    RULES,
    STOCK_WORDS,
    TOKENS,
)
from devtwin.model.errors import Code, DevtwinError

_COLOUR = r"(?:\x1b|\\(?:e|033|x1[bB]|u001[bB]))\[[0-9;]{0,20}m"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+"
# A path, a URL, a call, an index or an attribute: where the secret is, and not what it is.
_REFERENCE = (
    r"[~.]{0,2}/(?:Users|[a-z0-9._-]{2,40})(?:/|$)|\w{2,12}://|[A-Za-z_][\w.:]*[(\[]"
    r"|[a-z_][A-Za-z_]*\d?(?:\.[A-Za-z_]+\d?)+\W*$|(?:process|import\.meta)\.env\."
)
_TOKEN_LENGTH = 16
# No vendor's token is shorter, and only one whose start has a space spans several words.
_SHORTEST_TOKEN = 12
# In words, the runs of one kind of character are longer than this on average.
_RANDOM_RUN = 3.2
_HINTS = {hint: [r for r in RULES if hint in r.hints] for rule in RULES for hint in rule.hints}


def refuse_credentials(text: str) -> None:
    for plain in _spellings(text):
        if found := _vendors_token(plain) or _by_surroundings(plain):
            raise DevtwinError(
                Code.CREDENTIAL,
                f"the text holds what looks like {found}, and everything on the board gets "
                "pushed; take it out and say where the secret is kept instead",
            )


def _spellings(text: str) -> Iterator[str]:
    """The text without what logs, JSON and URLs wrap around a secret."""
    if "\\" in text or "\x1b" in text:
        text = re.sub(r"\\{1,4}[nrt]", "\n", re.sub(_COLOUR, " ", text)).replace('\\"', '"')
    yield text
    if "%" in text:
        from urllib.parse import unquote

        yield unquote(text)


# A test for a substring spares most text each pattern, and most writes the time to compile it.
def _vendors_token(text: str) -> str | None:
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    for name, start, rest in TOKENS:
        if start in (text if " " in start else long_words):
            literal = re.escape(start)
            for match in re.finditer(rf"{literal}(?<![A-Za-z0-9]{literal}){rest}[\w-]*", text):
                if not re.search(PLACEHOLDER, match[0]):
                    return f"{name} ({start}...)"
    return None


def _by_surroundings(text: str) -> str | None:
    lower = text.lower()
    if not (hints := [hint for hint in _HINTS if hint in lower]):
        return None
    lines = list(zip(text.split("\n"), lower.split("\n"), strict=True))
    for hint in hints:
        likely = "\n".join(line for line, lowered in lines if hint in lowered)
        for rule in _HINTS[hint]:
            if rule.sieve and not re.search(rule.sieve, likely):
                continue
            for match in re.finditer(rule.pattern, likely):
                if _COUNTS[rule.value](match[1]) and not _is_placeholder(match[1]):
                    if f"USER={match[1]}" in text:  # A throwaway container's login.
                        continue
                    # Only what precedes it: the message may end up in a log or a prompt.
                    before = likely[match.start() : match.start(1)].strip()[-24:]
                    return f"{rule.name} (after {before!r})" if before else rule.name
    return None


def _is_placeholder(value: str) -> bool:
    pieces = [piece.lower() for piece in re.findall(_PIECE, re.sub(NOT_SECRET, "", value))]
    is_stock = all(piece in STOCK_WORDS for piece in pieces)
    is_variable = re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|\$(?:[A-Z0-9_]+|[a-z_]+|env:\w+)\W*", value)
    is_described = re.fullmatch(DESCRIPTION, value)
    return bool(is_stock or is_variable or is_described or re.search(PLACEHOLDER, value))


def _is_literal(value: str) -> bool:
    return not re.match(_REFERENCE, value)


def _is_random(value: str) -> bool:
    if len(value) < _TOKEN_LENGTH or re.match(_REFERENCE, value):
        return False
    if re.search(
        r"[0-9a-f]{24}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}|(?=[A-Za-z]{0,12}\d)[^\W_]{30}", value
    ):
        return True
    pieces = re.findall(_PIECE, value)
    size = sum(map(len, pieces))
    return size >= _TOKEN_LENGTH and size < _RANDOM_RUN * len(pieces) and _longest_word(value) > 9


def _longest_word(value: str) -> int:
    return max(map(len, re.split(r"[\W_]", value)))


def _is_password(value: str) -> bool:
    """Unlike a word of a sentence, it mixes letters with digits or signs, or cases at random."""
    value = value.rstrip(".:!?)*")
    if len(value) < 7 or re.match(_REFERENCE, value) or not re.search("[A-Za-z]", value):
        return False
    if re.fullmatch(r"[a-z0-9]+(?:[-_/][a-z0-9]{1,12})+|\d+[a-z+-]+|[A-Z]+-[\d-]+", value):
        return _is_random(value)
    pieces = re.findall(_PIECE, value)
    return bool(re.search(r"[0-9@#$%^&*!]", value)) or len(value) < _RANDOM_RUN * len(pieces) > 12


def _is_login(value: str) -> bool:
    with suppress(ValueError):
        user, _, password = binascii.a2b_base64(value + "==").decode("ascii").partition(":")
        return (user + password).isprintable() and not _is_placeholder(password)
    return False


_COUNTS: dict[str, Callable[[str], bool]] = {
    "any": _is_literal,
    "password": _is_password,
    "random": _is_random,
    "base64": _is_login,
}
