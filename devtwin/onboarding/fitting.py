"""Fits text into the few bytes that a record may take in a brief."""

import re
from collections.abc import Iterable, Sequence

from devtwin.model.text import clip, inline

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) |(?<=。)")


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def short(text: str, size: int) -> str:
    """One line of at most `size` bytes, cut between words where there are any."""
    line = inline(text)
    clipped = clip(line, size)
    if clipped == line:
        return line
    words = clipped.rpartition(" ")[0]
    return words + "…" if len(words) > len(clipped) * 2 // 3 else clipped


def whole_sentences(text: str, size: int) -> str:
    """As many sentences as fit, or the start of the first."""
    return " ".join(leading(sentences(text), size)) or short(text, size)


def leading(lines: Iterable[str], size: int) -> list[str]:
    """The lines up to the first that does not fit."""
    kept = []
    for line in lines:
        size -= len(line.encode(errors="replace")) + 1
        if size < 0:
            break
        kept.append(line)
    return kept


def listed(names: Sequence[str], size: int = 140) -> str:
    """Names with commas between them, and a count of those that do not fit."""
    kept = leading((short(name, min(size - 2, 60)) + "," for name in names), size)
    text = " ".join(kept).removesuffix(",")
    return text if len(kept) == len(names) else f"{text} and {len(names) - len(kept):,} more"
