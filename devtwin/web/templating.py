"""The templates, and the few functions that they may call."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache, lru_cache, partial
from posixpath import dirname
from types import CodeType
from typing import Any
from urllib.parse import quote, urlencode
from zlib import crc32

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from devtwin.evidence.hunks import shortened
from devtwin.model import ids, times, vocabulary
from devtwin.model.actor import Actor
from devtwin.model.text import counted, inert
from devtwin.render import lines
from devtwin.render.board import status_name
from devtwin.verbs.guarded_writes import checksum
from devtwin.verbs.records.overview import awaited_branch
from devtwin.web.buttons import BUTTONS, button
from devtwin.web.code import coloured, diff_lines
from devtwin.web.markdown import MOST_CHARACTERS, Links, as_html, linked, outside_link
from devtwin.web.sentences import predicate, sentence
from devtwin.web.site import Site

_HUES = 8
_RECENT = timedelta(days=30)
_COMPILED: dict[str, CodeType | None] = {}


class _CompiledOnce(BytecodeCache):
    """Each project has an environment of its own, and compiling takes as long as ten pages."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = _COMPILED.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        _COMPILED[bucket.key] = bucket.code


def render(template: str, site: Site, values: Mapping[str, Any]) -> bytes:
    page, clashes = _templates(site).get_template(template), site.names.clashes
    html = page.render(values)
    if site.names.clashes != clashes:
        # A name was shortened before its namesake came up.
        html = page.render(values)
    return html.encode(errors="replace")


@cache
def _templates(site: Site) -> Environment:
    def markdown(text: str, *, most: int = MOST_CHARACTERS, **settings: Any) -> Markup:
        return as_html(text, Links(site.root, site.highest_num, **settings), most)

    templates = Environment(
        loader=PackageLoader("devtwin.web"),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledOnce(),
    )
    templates.globals |= {
        "root": site.root,
        "top": f"/{site.key}",
        "button": button,
        "buttons": BUTTONS,
        "project": site.project,
        "me": site.identity,
        "words": vocabulary,
        # For a macro that a page calls often, and whose text depends on its arguments alone.
        "remembered": lru_cache(256),
    }
    templates.filters |= {
        "markdown": markdown,
        "linked": lambda text: linked(inert(text), Links(site.root, site.highest_num)),
        "folder": dirname,
        "query": partial(urlencode, errors="replace"),
        "quote": partial(quote, safe="", errors="replace"),
        "ago": _ago,
        "local_time": _local_time,
        "highlighted": _highlighted,
        "short_name": site.names.shown,
        "number": "{:,}".format,
        "short": ids.short,
        "label": lru_cache(256)(status_name),
        "shown_freshness": lines.freshness,
        "shown_status": lines.status,
        "merged_note": lines.merged_note,
        "is_agent": lambda name: Actor.named(name).is_agent,
        "hue": lambda name: crc32(name.encode(errors="replace")) % _HUES,
    }
    plain = (awaited_branch, checksum, coloured, counted, diff_lines, outside_link)
    for function in (*plain, predicate, sentence, shortened):
        templates.filters[function.__name__] = function
    return templates


def _inert(value: object) -> object:
    """Escaping stops HTML; this stops what would reorder or hide the text around it."""
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _ago(stamp: str) -> str:
    now = times.now()
    recent = stamp > times.stamp(now - _RECENT)
    return times.ago(stamp, now) if recent else _local_time(stamp, "%-d %b %Y")


def _highlighted(text: str, query: str) -> Markup:
    """The text with the words of a search marked."""
    words = sorted(re.findall(r"\w+", query[:200]), key=len, reverse=True)
    parts = (
        re.split(f"({'|'.join(words)})", inert(text), flags=re.IGNORECASE)
        if words
        else [inert(text)]
    )
    mark = Markup("<mark>{}</mark>")
    return Markup().join(mark.format(part) if n % 2 else part for n, part in enumerate(parts))


def _local_time(stamp: str, shape: str) -> str:
    moment = datetime.fromisoformat(stamp)
    # At the very ends of the calendar, another time zone would be off it.
    return (moment.astimezone() if 1 < moment.year < 9999 else moment).strftime(shape)
