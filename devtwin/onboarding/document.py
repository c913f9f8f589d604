"""A document as a flat list of blocks, without its markup."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

from markdown_it import MarkdownIt

from devtwin.model.markup import as_markdown
from devtwin.model.text import inline

# Parsing is worse than linear on odd input, so the parsers only ever see this much.
_MOST_CHARACTERS = 48 * 1024
_MOST_LINES = 1500

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n\w[\w-]* *[:=].*?\n\1 *(?:\n|\Z)", re.DOTALL)
# Emoji by name, and badges whose link definitions lie beyond the part that is parsed.
_DECORATION = re.compile(r"(?<!\S):[a-z]\w{1,30}:(?!\S)|\[?!\[[^\[\]]*\](?:\]?\[[^\[\]]*\])*\]?")
_ASIDES = ("li", "table", "details", "script", "style", "svg", "sub", "sup")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (*_HEADINGS, "p", "div", "center", "pre", "blockquote")


class Block(NamedTuple):
    #: `h1` to `h6`, `p`, `pre`, `blockquote`, or `aside` for lists, tables and small print.
    tag: str
    text: str
    #: How many characters of the text are the labels of links.
    linked: int = 0

    @property
    def level(self) -> int:
        return int(self.tag[1]) if self.tag[0] == "h" else 0


def parse_document(path: str, text: str) -> list[Block]:
    text = _FRONT_MATTER.sub("", as_markdown(path, text[:_MOST_CHARACTERS].lstrip("\n")))
    # By way of HTML, since READMEs mix it in freely.
    page = MarkdownIt().enable("table").render("\n".join(text.split("\n")[:_MOST_LINES]))
    reader = _Blocks()
    reader.feed(page.replace("<![", "&lt;![") + "<p>")
    return reader.blocks


class _Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._open = dict.fromkeys((*_BLOCKS, *_ASIDES, "a"), 0)
        self._text, self._linked = "", 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._cross(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, -1)

    def handle_data(self, data: str) -> None:
        self._text += data
        self._linked += len(data) * bool(self._open["a"])

    def _cross(self, tag: str, step: int) -> None:
        self._text += {"br": " ", "code": "`" * (not self._open["pre"])}.get(tag, "")
        if tag not in self._open:
            return
        if tag != "a":
            kind = next(filter(self._open.get, ("pre", *_ASIDES, "blockquote", *_HEADINGS)), "p")
            text = self._text if kind == "pre" else inline(_DECORATION.sub("", self._text))
            if text or (kind[0] == "h" and step < 0):
                self.blocks.append(Block("aside" if kind in _ASIDES else kind, text, self._linked))
            self._text, self._linked = "", 0
        self._open[tag] = max(self._open[tag] + step, 0)
