"""A Markdown document as sections, with its examples told apart from its own words."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from devtwin.model.text import one_line

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Parsing is worse than linear on odd input, so the parser only ever sees this much.
_MOST_LINES = 5000


class Section(NamedTuple):
    #: 0 for what stands before any heading.
    level: int
    heading: str
    #: Its paragraphs, lists and code as written, up to the next heading of any level.
    blocks: list[str]
    #: Its paragraphs and list items. Code is not among them.
    prose: list[str]
    quotations: list[str]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().disable(["inline", "reference"])


def outline(text: str) -> list[Section]:
    lines = text.split("\n")[:_MOST_LINES]
    sections = [Section(0, "", [], [], [])]
    heading_level = quoted = 0
    for token in _parser().parse("\n".join(lines)):
        section = sections[-1]
        if token.type == "heading_open" and token.level == 0:
            heading_level = int(token.tag[1])
        elif token.type == "inline" and heading_level:
            heading = one_line(_COMMENT.sub("", token.content))
            sections.append(Section(heading_level, heading, [], [], []))
            heading_level = 0
        elif token.type == "inline":
            (section.quotations if quoted else section.prose).append(
                _COMMENT.sub("", token.content)
            )
        elif token.level == 0 and token.map and token.type != "hr":
            block = "\n".join(lines[token.map[0] : token.map[1]])
            block = block if token.tag == "code" else _COMMENT.sub("", block)
            section.blocks.extend([block.rstrip()] if block.strip() else [])
        quoted += token.nesting * (token.tag == "blockquote")
    return sections
