"""The templates, and the few functions that they may call."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any
from urllib.parse import quote, urlencode
from zlib import crc32

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from devtwin.model import ids, times, vocabulary
from devtwin.model.text import counted, inert
from devtwin.render import lines
from devtwin.render.board import status_name
from devtwin.verbs.guarded_writes import record_mark
from devtwin.web.code import coloured, diff_lines
from devtwin.web.markdown import markdown, outside_link
from devtwin.web.sentences import deed
from devtwin.web.site import Site

_AGENT = re.compile(r"(?P<name>[^@]+\+[a-z]+@.+)-[0-9a-f]{4}")
_HUES = 8
_RECENT = timedelta(days=30)


def render(template: str, site: Site, values: Mapping[str, Any]) -> bytes:
    return _templates(site).get_template(template).render(values).encode(errors="replace")


@cache
def _templates(site: Site) -> Environment:
    root = f"/{site.key}"
    templates = Environment(
        loader=PackageLoader("devtwin.web"),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {
        "root": root,
        "project": site.project,
        "me": site.identity,
        "words": vocabulary,
    }
    templates.filters |= {
        "markdown": partial(markdown, root=root),
        "query": partial(urlencode, errors="replace"),
        "quote": partial(quote, safe="", errors="replace"),
        "ago": _ago,
        "local_time": _local_time,
        "marked": _marked,
        "short_name": partial(_short_name, me=site.identity),
        "number": "{:,}".format,
        "short": ids.short,
        "label": status_name,
        "shown_status": lines.status,
        "is_agent": lambda name: bool(_AGENT.fullmatch(name)),
        "hue": lambda name: crc32(name.encode(errors="replace")) % _HUES,
    }
    for function in (coloured, counted, deed, diff_lines, outside_link, record_mark):
        templates.filters[function.__name__] = function
    return templates


def _inert(value: object) -> object:
    """Escaping stops HTML; this stops what would reorder or hide the text around it."""
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _ago(stamp: str) -> str:
    now = times.now()
    recent = stamp > times.stamp(now - _RECENT)
    return times.ago(stamp, now) if recent else _local_time(stamp, "%-d %b %Y")


def _marked(text: str, query: str) -> Markup:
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


def _short_name(identity: str, me: str) -> str:
    """To Ana she is `ana`, her agent is `claude@auth-fix`, and Ben's is `ben+claude@auth-fix`."""
    if agent := _AGENT.fullmatch(identity):
        return agent["name"].removeprefix(me.partition("@")[0] + "+")
    name, _, domain = identity.partition("@")
    return name if name and "." in domain else identity
