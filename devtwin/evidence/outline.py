"""The structure of a file as far as its look tells: depths, and the names that lines declare.

Citing and checking ask the same questions here, so an odd layout gives the same answer both
times. Only a change in an answer makes a source stale.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache

#: A range of lines as Python slices it.
Span = tuple[int, int]

#: The depth of a blank line, and of a line in a block comment.
_SILENT = 1 << 30
#: The depth of a line in a string, and of prose: deeper than anything that it could belong to.
_INSIDE = _SILENT - 1
_HEAD_BYTES = 300
_COMMENT = {"indent": b"#", "braces": b"//"}
_CONTINUES = {"braces": (b".", b"|", b"&", b"?", b"+")}

# Possessive throughout, and content with no closing mark, so that each reads a file once.
_HIDING = {
    "indent": rb"""(?s)(?:[^#"']++|#[^\n]*+|"(?!"")(?:[^"\\\n]++|\\.)*+"?"""
    rb"""|'(?!'')(?:[^'\\\n]++|\\.)*+'?)*+"""
    rb'''("""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'''
    rb"""|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?)?""",
    "braces": rb"(?m)^[ \t]*+(/\*(?:[^*]++|\*(?!/))*+)",
}
_CONTROL = (
    rb"(?:if|else|elif|for|while|do|try|except|catch|finally|with|switch|match|case|default)\b"
    rb"(?! *=)(?!\(.*\{$)|(?:return|await|new|throw|import|use) (?!=)"
)
_KEYWORD = rb"\b(?:class|def|enum|fn|func|function|impl|interface|mod|namespace|struct|trait)\b"
_NOISE = rb"@[\w.]+(?:\([^()]*\))?|\bpub\([^()]*\)|<[^<>=]*>|\[[^\[\]]*\]|\.prototype\b"


@cache
def _pattern(source: bytes) -> re.Pattern[bytes]:
    """Compiled on first use: most checks need few of them."""
    return re.compile(source)


class Outline:
    def __init__(self, data: bytes, lines: list[bytes], shape: str) -> None:
        self._data, self._lines, self._shape = data, lines, shape
        self.depths = list(_levels(lines)) if shape == "heading" else self._indents()
        self._shallower: dict[int, list[int]] = {}

    def _indents(self) -> list[int]:
        depths = [
            len(line) - len(bare) if (bare := line.lstrip()) else _SILENT for line in self._lines
        ]
        if self._shape not in _HIDING:
            return depths
        place = offset = 0
        for match in _pattern(_HIDING[self._shape]).finditer(self._data):
            if not match[1]:
                continue
            place, offset = place + self._data.count(b"\n", offset, match.start(1)), match.start(1)
            end = min(place + match[1].count(b"\n") + 1, len(depths))
            if self._shape == "indent":
                depths[place + 1 : end] = [_INSIDE] * (end - place - 1)
            else:
                end -= bool(self._lines[end - 1].partition(b"*/")[2].strip())
                depths[place:end] = [_SILENT] * (end - place)
        return depths

    def depth(self, place: int) -> int:
        return min(self.depths[place], 6) if self._shape == "heading" else self.depths[place]

    def grown(self, span: Span) -> Span:
        """The span with the lines around it that, by their look, belong to the same symbol."""
        start, depth = span[0], self.depth(span[0])
        while (decorator := self._decorator_above(start, depth)) is not None:
            start = decorator
        return start, self.end(span[1], depth)

    def extent(self, place: int) -> Span:
        """The lines that seem to make up the symbol that is declared on this one."""
        (start, end), depth = self.grown((place, place + 1)), self.depth(place)
        while self.depths[end : end + 1] == [depth] and self._lines[end].lstrip()[:1] in b")]}{":
            end = self.end(end + 1, depth)
        return start, end

    def end(self, end: int, depth: int) -> int:
        """Where a symbol of that depth ends, if it reaches at least that far."""
        for place in range(end, len(self.depths)):
            if (here := self.depths[place]) == _SILENT:
                continue
            line = self._lines[place].lstrip()
            if here > depth or (here == depth and line.startswith(_CONTINUES.get(self._shape, ()))):
                end = place + 1
            elif not line.startswith(_COMMENT.get(self._shape, ())):
                break
        return end

    def _decorator_above(self, start: int, depth: int) -> int | None:
        if self._shape not in _COMMENT:
            return None
        braces = self._shape == "braces"
        for place in range(start - 1, -1, -1):
            if self.depths[place] > depth:
                continue
            line = self._lines[place].strip()
            ends_a_statement = braces and line.endswith((b";", b"}"))
            if line.startswith(_COMMENT[self._shape]):
                continue
            if ends_a_statement or self.depths[place] < depth:
                return None
            if not line.startswith((b")", b"]", b"}")):
                return place if line.startswith((b"@", b"#[")) else None
        return None

    def scope(self, place: int) -> bytes:
        """The names of the classes and functions around a line, outermost first."""
        names: list[bytes] = []
        opener = None if self._shape == "heading" else self._opener(place)
        while opener is not None and len(names) < 64:
            # A callback is a scope of its own, and the same one whichever call it is passed to.
            name = _name(self._lines[opener][:_HEAD_BYTES].strip())
            is_call = name and self._shape == "braces" and not self._defines(opener)
            names.append(b"()" if is_call else name)
            opener = self._opener(opener)
        return b" ".join(filter(None, reversed(names)))

    def _opener(self, place: int) -> int | None:
        """The line that opens the block which this one stands in."""
        depth = self.depths[place]
        if depth not in self._shallower:
            self._shallower[depth] = [
                n for n, each in enumerate(self.depths) if each < depth and _opens(self._lines[n])
            ]
        before = bisect_left(self._shallower[depth], place)
        return self._shallower[depth][before - 1] if before else None

    def name(self, place: int) -> str:
        line = self._lines[place][:_HEAD_BYTES]
        name = line.strip(b"# \t") if self._shape == "heading" else _name(line.strip())
        return name.decode(errors="replace")

    def owner(self, span: Span) -> int | None:
        """The line that names the symbol which the span starts with, or else stands in."""
        shallowest = min(self.depths[span[0] : span[1]])
        for place in range(*span):
            if self.depths[place] == shallowest < _INSIDE and self._defines(place):
                return place
        opener = None if self._shape == "heading" else self._opener(span[0])
        while opener is not None and not self._defines(opener):
            opener = self._opener(opener)
        return opener

    def _defines(self, place: int) -> bool:
        name = self.name(place)
        return bool(name) and self._declares(self._lines[place], name.encode())

    def declarations(self, symbol: str) -> Iterator[int]:
        """Each line that seems to define a symbol of that name, whatever its content."""
        whole = symbol.encode(errors="replace")
        name = whole if self._shape == "heading" else whole.rpartition(b".")[2]
        place = offset = 0
        while name and (found := self._data.find(name, offset)) >= 0:
            place += self._data.count(b"\n", offset, found)
            if self.depths[place] < _INSIDE and self._declares(self._lines[place], whole):
                yield place
            if (offset := self._data.find(b"\n", found)) < 0:
                return

    def _declares(self, line: bytes, symbol: bytes) -> bool:
        if self._shape == "heading":
            return line.strip(b"# \t") == symbol
        head = line[:_HEAD_BYTES].strip()
        # `Limit int = 3` in Go and `int limit;` in Java have a name where others have a type.
        field = _pattern(
            rb"(\w+) [\w.*]+ +=|(?!return|throw|export|import)[\w<>\[\]., ?]+ (\w+);"
        ).match(head)
        names = [_name(head), *filter(None, field.groups() if field else ())]
        if not any((b"." + symbol).endswith(b"." + name) for name in names):
            return False
        if self._shape == "indent":
            return bool(_pattern(rb"(?:async +)?(?:def|class|type) |\w+ *(?::|\W?=)").match(head))
        # A call is no declaration: it has nothing before the name, and no body or type after it.
        is_call = _pattern(rb"(?!pub\(|constructor|[A-Z])[\w$.]+\((?!.*\):)").match(head)
        has_body = head.endswith((b"{", b"}")) and not _pattern(rb"\bfunction\b|=> *{$").search(
            head
        )
        return has_body or not is_call


def _opens(line: bytes) -> bool:
    head = line[:_HEAD_BYTES].strip()
    if head.startswith((b"#", b"/", b"*", b")", b"]", b"}", b"{", b"@")):
        return False
    return bool(_pattern(rb"[:{(\[,] *(?:#|//|$)|=>$|" + _KEYWORD).search(head))


@lru_cache(maxsize=4096)
def _name(head: bytes) -> bytes:
    """What a line names: `get` in `def get(`, `Cache.get` in `func (c *Cache) get(`."""
    if head.startswith((b"#!", b"# ", b"/", b"*")) or _pattern(_CONTROL).match(head):
        return b""
    for _ in range(3):
        head = _pattern(_NOISE).sub(b"", head)
    if method := _pattern(rb"func \([^()]*?(\w+)\) *(\w+)").match(head):
        return method[1] + b"." + method[2]
    if named := _pattern(rb"(?:type|var) +([\w$]+)|(?:unsafe )?(impl [^{]*)").match(head):
        return named[1] or named[2].partition(b" where")[0].strip()
    before, *rest = _pattern(rb"[(={:]| (?:extends|implements|permits|where)\b").split(head, 1)
    words: list[bytes] = _pattern(rb"[\w$#.\x80-\xff]+").findall(before)
    return words[-1] if words and (rest or _pattern(_KEYWORD).search(before)) else b""


def _levels(lines: list[bytes]) -> Iterator[int]:
    """For each line of Markdown, the level of the heading that it is."""
    closing: bytes | None = None
    for place, line in enumerate(lines):
        bare = line.strip()
        level = _INSIDE
        if not bare:
            level = _SILENT
        elif closing:
            fence_ends = bare.startswith(closing) and not bare.strip(closing[:1])
            closing = None if fence_ends or (closing == b"-->" and closing in bare) else closing
        elif fence := _pattern(rb"(?:[-*+] +|\d+\. +)?(`{3,}+(?=[^`]*+$)|~{3,}+)").match(bare):
            closing = fence[1]
        elif bare.startswith(b"<!--") and b"-->" not in bare:
            closing = b"-->"
        elif hashes := _pattern(rb" {0,3}(#{1,6})(?:\s|$)").match(line):
            level = len(hashes[1])
        elif not (place and lines[place - 1].strip()) and place + 1 < len(lines):
            rule = frozenset(lines[place + 1].rstrip())
            if rule in _UNDERLINES and not _pattern(rb"\s|[<>|]|(?:[-*+]|\d+[.)]) ").match(line):
                level = _UNDERLINES[rule]
        yield level


_UNDERLINES = {frozenset(b"="): 1, frozenset(b"-"): 2}
