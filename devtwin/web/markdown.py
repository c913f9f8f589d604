"""Stored Markdown as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from devtwin.model.text import inert

#: Longer text is shown as it was typed, since some Markdown takes long to parse.
MOST_CHARACTERS = 32_000
_MOST_GROWTH = 20
_LINK_CHARACTERS = 2000

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MENTION = re.compile(
    r"(?P<url>\bhttps?://[^\s<>\"]*[^\s<>\".,;:!?')\]])"
    r"|(?<![\w/&])#(?P<task>\d{1,9}(?:-[0-9a-f]{4,24})?)\b"
    r"|\b(?P<record>rec_[0-9a-f]{8,24})\b"
)
_CHECKBOX = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_LEAVE = Markup('<a href="{}" rel="noreferrer" target="_blank">')


@lru_cache(maxsize=128)
def markdown(text: str, root: str, most: int = MOST_CHARACTERS, imported: bool = False) -> Markup:
    """Mentions become links below `root`, but in `imported` text a number is another tool's."""
    if len(text) <= most:
        html = _parser().render(inert(text), {"root": root, "imported": imported, "links": []})
        # A link that is defined once and used often could make megabytes of a short text.
        if len(html) <= _MOST_GROWTH * (len(text) + 100):
            return Markup(html)
    return Markup('<pre class="plain">{}</pre>').format(inert(text))


def outside_link(url: str) -> Markup:
    """A link if it leads to the web, and otherwise the text."""
    text = escape(inert(url))
    return _LEAVE.format(text) + text + Markup("</a>") if _leaves(url) else text


def _leaves(url: str) -> bool:
    return len(url) < _LINK_CHARACTERS and bool(_OUTSIDE.match(url))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(
        ["table", "strikethrough"]
    )
    parser.core.ruler.push("fit_in", lambda state: _fit_in(state.tokens))
    for rule in (_link_open, _link_close, _image, _text):
        parser.add_render_rule(rule.__name__[1:], rule)
    return parser


def _fit_in(tokens: list[Token]) -> None:
    for place, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            # Stored headings rank below the page's own.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        elif token.children and tokens[place - 2].type == "list_item_open":
            first = token.children[0]
            if first.type == "text" and (box := _CHECKBOX.get(first.content[:4])):
                first.content = box + first.content[4:]
                tokens[place - 2].attrs["class"] = "todo"


def _link_open(_: Any, tokens: Sequence[Token], place: int, __: Any, env: dict[str, Any]) -> str:
    # A relative link would lead into these pages, and means a file of the repository anyway.
    target = str(tokens[place].attrs["href"])[:_LINK_CHARACTERS]
    leaves = _leaves(target)
    env["links"].append("</a>" if leaves else "</span>")
    return str((_LEAVE if leaves else Markup('<span class="path" title="{}">')).format(target))


def _link_close(_: Any, tokens: Sequence[Token], place: int, __: Any, env: dict[str, Any]) -> str:
    return str(env["links"].pop())


def _image(_: Any, tokens: Sequence[Token], place: int, __: Any, env: dict[str, Any]) -> str:
    target, label = str(tokens[place].attrs["src"]), tokens[place].content
    text = Markup('<span class="image">{}</span>').format(f"image: {label}" if label else "image")
    is_link = _leaves(target) and not env["links"]
    return str(_LEAVE.format(target) + text + Markup("</a>") if is_link else text)


def _mention(found: re.Match[str], env: dict[str, Any]) -> str:
    if found["url"]:
        return outside_link(found[0])
    if found["task"] and env["imported"]:
        return found[0]
    page = f"tasks/{found['task']}" if found["task"] else f"records/{found[0]}"
    return Markup('<a href="{}/{}">{}</a>').format(env["root"], page, found[0])


def _text(_: Any, tokens: Sequence[Token], place: int, __: Any, env: dict[str, Any]) -> str:
    text, end = tokens[place].content, 0
    parts: list[str] = []
    for found in () if env["links"] else _MENTION.finditer(text):
        parts += [text[end : found.start()], _mention(found, env)]
        end = found.end()
    return str(Markup().join([*parts, text[end:]]))
