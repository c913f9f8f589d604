"""A document as a flat list of blocks, without its markup."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from devtwin.model.text import inline
from devtwin.onboarding.restructured import as_markdown, is_restructured

# Markdown parsing is worse than linear on odd input, so the parser only ever sees this much.
DOCUMENT_CHARACTERS = 64 * 1024
DOCUMENT_LINES = 1500
_PARAGRAPH_CHARACTERS = 3000

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n\w[\w-]* *[:=].*?\n\1 *(?:\n|\Z)", re.DOTALL)
_HIDDEN_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|svg|table|details|pre|su[bp])\b.*?(?:</\1>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_HTML_BREAK = re.compile(r"<(/?(?:h[1-6]|p|div|li|center))\b[^<>]*>", re.IGNORECASE)
_HTML_LINK = re.compile(r"<a\b[^<>]*>([^<>]*)</a>|</?[a-z][^<>]*>", re.IGNORECASE)
# Badges whose link definitions are missing, or lie beyond the part that is parsed.
_UNRESOLVED_IMAGE = re.compile(r"\[?!\[[^\[\]]*\](?:\[[^\[\]]*\])?(?:\]\[[^\[\]]*\]|\])?")
_SHORTCODE = re.compile(r"(?<!\S):[a-z][a-z_0-9]{1,30}:(?!\S)")


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "quote", "row", "code"]
    text: str
    #: How many characters of the text are the labels of links.
    linked: int = 0
    level: int = 0
    language: str = ""


Document = Sequence[Block]


def parse_document(path: str, text: str) -> Document:
    text = text[:DOCUMENT_CHARACTERS].lstrip("\n")
    text = as_markdown(text) if is_restructured(path, text) else _FRONT_MATTER.sub("", text)
    text = "\n".join(text.split("\n")[:DOCUMENT_LINES])
    return [block for block in _blocks(text) if block.text or block.kind == "heading"]


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    return MarkdownIt().enable("table").disable("inline"), MarkdownIt()


def _blocks(text: str) -> Iterator[Block]:
    links: dict[str, Any] = {}
    inside: list[Token] = []
    cells: list[str] = []
    for token in _parsers()[0].parse(text, links):
        if token.nesting > 0:
            inside.append(token)
        elif token.nesting < 0:
            if inside.pop().tag == "tr":
                yield Block("row", ": ".join(filter(None, cells)))
                cells.clear()
        elif token.type in ("fence", "code_block"):
            yield Block("code", token.content, language=token.info.strip().lower())
        elif token.type == "html_block":
            yield from _html_blocks(token.content)
        elif token.type == "inline" and token.content:
            words, linked = _words(token.content, links)
            tags = [opener.tag for opener in inside]
            if "tr" in tags:
                cells.append(words)
            elif inside[-1].type == "heading_open":
                yield Block("heading", words, linked, level=int(tags[-1][1]))
            elif "blockquote" in tags:
                yield Block("quote", words, linked)
            else:
                yield Block("item" if "li" in tags else "paragraph", words, linked)


def _words(source: str, links: dict[str, Any]) -> tuple[str, int]:
    parts = []
    linked = 0
    in_link = False
    (line,) = _parsers()[1].parseInline(source[:_PARAGRAPH_CHARACTERS], links)
    for token in line.children or ():
        tag = token.content.lower() if token.type == "html_inline" else ""
        if token.type in ("link_open", "link_close") or tag.startswith(("<a ", "</a>")):
            in_link = token.type == "link_open" or tag.startswith("<a ")
        elif token.type in ("softbreak", "hardbreak") or tag.startswith("<br"):
            parts.append(" ")
        elif token.type in ("text", "code_inline"):
            parts.append(token.content if token.type == "text" else f"`{token.content}`")
            linked += len(parts[-1]) * in_link
    return inline(_SHORTCODE.sub("", _UNRESOLVED_IMAGE.sub("", "".join(parts)))), linked


def _html_blocks(source: str) -> Iterator[Block]:
    pieces = ["", *_HTML_BREAK.split(_HIDDEN_HTML.sub("", source))]
    for tag, content in zip(pieces[::2], pieces[1::2], strict=True):
        content = re.sub(r"<[bB][rR] ?/?>", " ", content)
        linked = sum(len(label.strip()) for label in _HTML_LINK.findall(content))
        words = inline(html.unescape(_HTML_LINK.sub(r"\1", content)[:_PARAGRAPH_CHARACTERS]))
        words = inline(_UNRESOLVED_IMAGE.sub("", re.sub(r"\]\([^()\s]*\)", "]", words)))
        if tag.lower().startswith("h"):
            yield Block("heading", words, linked, level=int(tag[1]))
        else:
            yield Block("paragraph", words, linked)
