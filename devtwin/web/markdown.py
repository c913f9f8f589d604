"""Stored Markdown as HTML that runs nothing and loads nothing."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from devtwin.model.text import inert
from devtwin.web.plain_text import join_wrapped_lines, keep_operators

#: Longer text is shown as it was typed, since some Markdown takes long to parse.
MOST_CHARACTERS = 32_000
_MOST_GROWTH = 20
_LINK_CHARACTERS = 2000

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MENTION = re.compile(
    r"(?P<url>\bhttps?://[^\s<>\"]*[^\s<>\".,;:!?')\]])"
    r"|(?<![\w/&])#(?P<task>(?P<num>[1-9]\d{0,8})(?:-[0-9a-f]{4,24})?)\b"
    r"|\b(?P<record>rec_[0-9a-f]{8,24})\b"
)
_BEFORE_A_COLOUR = re.compile(r"(?:colou?r|background|fill|stroke|solid)\W{1,3}$", re.IGNORECASE)
_CHECKBOX = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_LEAVE = Markup('<a href="{}" rel="noreferrer" target="_blank">')


class Links(NamedTuple):
    """Where the mentions and the relative links of a text lead."""

    root: str
    highest_num: int
    #: In imported text a number is another tool's.
    imported: bool = False
    #: The folder of the file that the text is from, if it is from one.
    folder: str | None = None


@lru_cache(maxsize=128)
def as_html(text: str, links: Links, most: int = MOST_CHARACTERS) -> Markup:
    if len(text) <= most:
        html = _parser().render(inert(text), {"links": links, "open": []})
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
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.core.ruler.push("fit_in", lambda state: _fit_in(state.tokens))
    for rule in (_link_open, _link_close, _image, _text):
        parser.add_render_rule(rule.__name__[1:], rule)
    return parser


def _fit_in(tokens: list[Token]) -> None:
    for index, token in enumerate(tokens):
        if token.children:
            keep_operators(token.children)
            join_wrapped_lines(token.children)
        if token.type in ("heading_open", "heading_close"):
            # Stored headings rank below the page's own.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        elif token.children and tokens[index - 2].type == "list_item_open":
            first = token.children[0]
            if first.type == "text" and (box := _CHECKBOX.get(first.content[:4])):
                first.content = box + first.content[4:]
                tokens[index - 2].attrs["class"] = "todo"


def _link_open(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    target = str(tokens[index].attrs["href"])[:_LINK_CHARACTERS]
    leaves, page = _leaves(target), _page_of(target, env["links"])
    env["open"].append("</a>" if leaves or page else "</span>")
    if page:
        return str(Markup('<a href="{}">').format(page))
    return str((_LEAVE if leaves else Markup('<span class="path" title="{}">')).format(target))


def _page_of(target: str, links: Links) -> str | None:
    """A relative link is never left as it is, since it could then lead to any of these pages."""
    if re.fullmatch(r"rec_[0-9a-f]{8,24}", target):
        return f"{links.root}/records/{target}"
    named = unquote(re.split("[#?]", target)[0])
    if links.folder is None or not named or re.match(r"[a-zA-Z+.-]+:|//", named):
        return None
    path = posixpath.normpath(posixpath.join(links.folder, named)).lstrip("/")
    return None if path.startswith("..") else f"{links.root}/files/{quote(path, errors='replace')}"


def _link_close(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    return str(env["open"].pop())


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    target, label = str(tokens[index].attrs["src"]), tokens[index].content
    text = Markup('<span class="image">{}</span>').format(f"image: {label}" if label else "image")
    is_link = _leaves(target) and not env["open"]
    return str(_LEAVE.format(target) + text + Markup("</a>") if is_link else text)


def _text(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    text = tokens[index].content
    return str(escape(text) if env["open"] else linked(text, env["links"]))


def linked(text: str, links: Links) -> Markup:
    """Plain text, with a link for each address, task and record that it mentions."""
    parts: list[str] = []
    end = 0
    for found in _MENTION.finditer(text):
        parts += [text[end : found.start()], _mention(found, links)]
        end = found.end()
    return Markup().join([*parts, text[end:]])


def _mention(found: re.Match[str], links: Links) -> str:
    if found["url"]:
        return outside_link(found[0])
    if found["task"]:
        is_colour = _BEFORE_A_COLOUR.search(found.string, max(found.start() - 14, 0), found.start())
        if links.imported or is_colour or int(found["num"]) > links.highest_num:
            return found[0]
    page = f"tasks/{found['task']}" if found["task"] else f"records/{found[0]}"
    return Markup('<a href="%s/%s">%s</a>') % (links.root, page, found[0])
