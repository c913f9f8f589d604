"""A Markdown document as sections, with its examples told apart from its own words."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from devtwin.model.text import one_line

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_BOLD_LINE = re.compile(
    r"\*\*(?:status|context|considered|decision|consequences|pros and cons|links|more information)"
    r"[a-z ]{0,30}:?\*\*:? *",
    re.IGNORECASE,
)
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
    heading_level, real_level, quoted = 0, 1, 0
    for token in _parser().parse("\n".join(lines)):
        section = sections[-1]
        written = "\n".join(lines[slice(*token.map)]) if token.map and token.level == 0 else ""
        if token.type == "heading_open" and token.level == 0:
            heading_level = real_level = int(token.tag[1])
        elif token.type == "paragraph_open" and _BOLD_LINE.fullmatch(written):
            # It stands for a heading, one level below the last real one.
            heading_level = min(real_level + 1, 6)
        elif token.type == "inline" and heading_level:
            heading = one_line(_COMMENT.sub("", token.content))
            heading = heading.strip("*") if _BOLD_LINE.fullmatch(heading) else heading
            sections.append(Section(heading_level, heading.strip(), [], [], []))
            heading_level = 0
        elif token.type == "inline":
            (section.quotations if quoted else section.prose).append(
                _COMMENT.sub("", token.content)
            )
        elif written and token.type != "hr":
            block = written if token.tag == "code" else _IMAGE.sub("", _COMMENT.sub("", written))
            section.blocks.extend([block.rstrip()] if block.strip() else [])
        quoted += token.nesting * (token.tag == "blockquote")
    return sections
