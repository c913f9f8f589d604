"""A Markdown document as sections, with its examples told apart from its own words."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from devtwin.model.text import one_line
from devtwin.transfer.readers.languages import words

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_PARTS = words("status", "context", "decision", "consequences", "about it")
_BOLD_LINE = re.compile(rf"(?i)\*\*(?:{_PARTS}|considered)[a-z ]{{0,30}}:?\*\*:? *")
_FIELD = re.compile(r"[\W_]{0,12}([^\W\d_][\w /()-]{0,40}?)[*_ ]{0,5}[:：|][*_ |]*(.*)")
_NEXT_FIELD = re.compile(
    r" [|·•] (?=[*_]*\w[\w ]{0,30}[*_]*[:：])| (?=\*\*\w[\w ]{0,30}(?::\*\*|\*\*:))"
)
_TABLE_RULE = re.compile(r"[|: ]*-[-|: ]+")
# Parsing is worse than linear on odd input, so the parser only ever sees this much.
MOST_LINES = 5000
_STATEMENT_CHARACTERS = 1000


class Section(NamedTuple):
    #: 0 for what stands before any heading.
    level: int
    heading: str
    #: Its paragraphs, lists and code as written, up to the next heading of any level.
    blocks: list[str]
    #: Its paragraphs and list items. Code is not among them.
    prose: list[str]
    quotations: list[str]
    #: Each list item after the words that lead in to its list.
    listed: list[str]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().disable(["inline", "reference"])


def outline(text: str) -> list[Section]:
    lines = text.replace("\N{NO-BREAK SPACE}", " ").split("\n")[:MOST_LINES]
    sections = [Section(0, "", [], [], [], [])]
    heading_level, real_level, quoted, depth = 0, 1, 0, 0
    lead_ins: dict[int, str] = {}
    for token in _parser().parse("\n".join(lines)):
        section = sections[-1]
        written = "\n".join(lines[slice(*token.map)]) if token.map and token.level == 0 else ""
        if token.type == "heading_open" and token.level == 0:
            heading_level = real_level = int(token.tag[1])
        elif token.type == "paragraph_open" and _BOLD_LINE.fullmatch(written):
            # It stands for a heading, one level below the last real one.
            heading_level = min(real_level + 1, 6)
        elif token.type == "inline" and heading_level:
            heading = one_line(_COMMENT.sub("", token.content))[:_STATEMENT_CHARACTERS]
            heading = heading.strip("*") if _BOLD_LINE.fullmatch(heading) else heading
            sections.append(Section(heading_level, heading.strip(), [], [], [], []))
            heading_level, lead_ins = 0, {}
        elif token.type == "inline":
            said = _COMMENT.sub("", token.content)
            (section.quotations if quoted else section.prose).append(said)
            lead_ins[depth] = said.rpartition("\n")[2][:_STATEMENT_CHARACTERS]
            if (lead_in := lead_ins.get(depth - 1, "")).rstrip("*_ ").endswith((":", "：")):
                section.listed.append(f"{lead_in} {said}")
        elif written and token.type != "hr":
            block = written if token.tag == "code" else _IMAGE.sub("", _COMMENT.sub("", written))
            section.blocks.extend([block.rstrip()] if block.strip() else [])
        quoted += token.nesting * (token.tag == "blockquote")
        depth += token.nesting * (token.tag == "li")
    return sections


def statements(paragraphs: Iterable[str]) -> list[str]:
    """Each field or run of prose on one line. A table with one row of values counts as fields."""
    found: list[str] = []
    for paragraph in paragraphs:
        lines = [one_line(line)[:_STATEMENT_CHARACTERS] for line in paragraph.split("\n")]
        if len(lines) == 3 and _TABLE_RULE.fullmatch(lines[1]):
            labels, values = (line.strip("|").split("|") for line in lines[::2])
            lines += [f"{a.strip()}: {b.strip()}" for a, b in zip(labels, values, strict=False)]
            lines = lines[3:] if len(labels) > 2 or "date" in labels[-1].lower() else lines
        for at, line in enumerate(lines):
            if at and not (line.startswith("|") or _FIELD.match(line)):
                found[-1] = f"{found[-1]} {line}"[:_STATEMENT_CHARACTERS]
            else:
                found += _NEXT_FIELD.split(line)
    return found


def labelled(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The label and value of each line such as `**Status:** Done` or `| Date | 2024-01-31 |`."""
    for field in filter(None, map(_FIELD.match, lines)):
        yield field[1], field[2].strip("|*_ \\")
