"""The links of a Markdown document, however they are written."""

import re
from collections.abc import Callable

#: The one form that `Links.inline` leaves.
INLINE = re.compile(r"\[([^\[\]]*)\]\(([^()]*)\)")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]]{1,200})\]: *<?([^\s>]+)")
_ANY = re.compile(
    r"(?P<code>^(?P<fence>```|~~~)(?s:.*?)(?:^(?P=fence)|\Z))"
    r"|\[\[(?P<page>[^\[\]|\n]{1,300})(?:\|(?P<alias>[^\[\]\n]{0,300}))?\]\]"
    r"|(?<!!)\[(?P<label>[^\[\]]{0,300})\]"
    r"(?:\((?P<target>(?:[^()\n]|\([^()\n]{0,99}\)){0,500})\)|\[(?P<key>[^\[\]]{0,200})\]|(?!:))"
    r"""|<a [^<>]{0,200}?href=["'](?P<href>[^"']{0,500})[^<>]{0,200}>(?P<text>[^<>]{0,300})</a>"""
    r"|<?(?<!\]: )(?<!\()(?P<url>https?://[^\s<>()]{1,500}[\w/])>?",
    re.MULTILINE,
)
_QUOTED_PATH = re.compile(r'\{\{.*?"([^"]+)"')


class Links:
    def __init__(self, document: str) -> None:
        self._defined = {name.lower(): target for name, target in _DEFINITION.findall(document)}

    def inline(self, text: str) -> str:
        return self.redirected(text, lambda target: re.sub("[()]", "", target))

    def redirected(self, text: str, destination: Callable[[str], str | None]) -> str:
        """The text with each link that `destination` knows as an inline link to that."""

        def rewritten(link: re.Match[str]) -> str:
            label = link["label"] or link["alias"] or link["text"] or link["page"] or link["url"]
            target = link["target"] or link["page"] or link["href"] or link["url"]
            target = target or self._defined.get((link["key"] or label or "").lower())
            new = destination(_path_in(target)) if target else None
            return f"[{label or ''}]({new})" if new else link[0]

        return _ANY.sub(rewritten, text)


def _path_in(target: str) -> str:
    """Without a title, and without the shortcode of a site generator."""
    shortcode = _QUOTED_PATH.match(target)
    return shortcode[1] if shortcode else re.split(r""" ["']""", target)[0].strip("<> ")
