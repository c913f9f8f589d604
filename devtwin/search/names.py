"""The paths and symbols that a text names."""

import re

_PATH = re.compile(r"[\w./@+-]+")
_INNER_DOT = re.compile(r"\.\S")
_URL = re.compile(r"\b[a-z]+://\S+")
_NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*"
_IN_CODE_MARKS = re.compile(rf"`(?:[\w./-]+#)?({_NAME})(\([^`\n]*\))?`")
_CALL = re.compile(rf"(?<![\w./-])({_NAME})\(\)")
# An ordinary word in code marks may be a command or a value. These shapes are only ever names.
_LOOKS_LIKE_A_NAME = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z]|::")


def paths_named(text: str) -> set[str]:
    """The words of a text that look like paths: `src/auth`, `docs/`, `app.py` or `Makefile`."""
    text = _URL.sub(" ", text) if "://" in text else text
    may_have_one = "/" in text or "file" in text or _INNER_DOT.search(text)
    pieces = text.split() if may_have_one else ()
    marked = (w for w in pieces if "/" in w or "." in w[:-1] or "file" in w)
    words = (w.rstrip(".").removeprefix("./") for each in marked for w in _PATH.findall(each))
    looks = (w for w in words if "/" in w or "." in w or (w.endswith("file") and w[0].isupper()))
    return {word.rstrip("/") for word in looks} - {""}


def symbols_named(text: str) -> set[str]:
    """Calls such as `close()`, and names in code marks such as `RetryPolicy` or `Pool.max_size`."""
    marked = _IN_CODE_MARKS.findall(text)
    found = {name for name, call in marked if call or _LOOKS_LIKE_A_NAME.search(name)}
    return found.union(_CALL.findall(text))
