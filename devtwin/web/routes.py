"""The two kinds of route. A page fills a template; an action writes, and answers in JSON."""

import re
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.record import RecordCard
from devtwin.model.text import inert, inline
from devtwin.sync.remote import sync_remote
from devtwin.verbs import inbox
from devtwin.verbs.records.overview import stale_records
from devtwin.verbs.session import Session
from devtwin.web.site import Lane, Site
from devtwin.web.templating import render

_STATUS = {Code.NOT_FOUND: 404, Code.OUTDATED: 409, Code.TOO_LARGE: 413}


class Visit:
    """One request: its session, and what its path, query and form say."""

    def __init__(self, session: Session, request: Request, form: Mapping[str, str]) -> None:
        self.session = session
        self.site: Site = request.app.state.site
        self.path = request.scope["path"].removeprefix(request.scope["root_path"])
        self.query = {name: value for name, value in request.query_params.items() if value}
        self.fields: dict[str, str] = {**self.query, **form, **request.path_params}

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def get(self, name: str) -> str | None:
        return self[name].strip() or None

    def offset(self, name: str = "offset") -> int:
        typed = self.get(name) or "0"
        if not (typed.isdecimal() and len(typed) < 10):
            raise invalid(f"{typed[:20]!r} is not a place in a list")
        return int(typed)

    def link(self, path: str | None = None, **changes: object) -> str:
        """This address with other parameters, from the first page unless they say otherwise."""
        query = {k: v for k, v in (self.query | {"offset": None} | changes).items() if v}
        search = f"?{urlencode(query, errors='replace')}" if query else ""
        return quote(path or self.path, errors="replace") + search

    @cached_property
    def waiting(self) -> inbox.Waiting:
        return inbox.waiting(self.session)

    @cached_property
    def pulse(self) -> str:
        return self.site.pulse.at(self.session.state.tips)

    def stale(self) -> list[RecordCard]:
        found = stale_records(self.session, self.site.freshness)
        self.site.stale_at = {self.pulse: len(found)}
        return found

    @cached_property
    def inbox_total(self) -> int:
        """Every page shows it, so it costs a `git status` only when the pulse has changed."""
        known = self.site.stale_at.get(self.pulse)
        return self.waiting.total + (len(self.stale()) if known is None else known)


class Done(NamedTuple):
    notice: str
    #: The page to go to. Without one the browser stays where it is.
    location: str | None = None


def page(
    path: str, template: str, *, worktree: bool = False
) -> Callable[[Callable[[Visit], dict[str, Any]]], Route]:
    def decorate(contents: Callable[[Visit], dict[str, Any]]) -> Route:
        def endpoint(request: Request) -> Response:
            site: Site = request.app.state.site
            with site.session("read", worktree=worktree) as session:
                visit = Visit(session, request, {})
                frame = {
                    "visit": visit,
                    "pulse": visit.pulse,
                    "remote": sync_remote(session.git),
                    "unshared": session.state.unshared,
                }
                return HTMLResponse(render(template, site, frame | contents(visit)))

        return Route(path, endpoint)

    return decorate


def action(path: str, lane: Lane = "write") -> Callable[[Callable[[Visit], Done]], Route]:
    def decorate(act: Callable[[Visit], Done]) -> Route:
        return Route(path, _endpoint(act, lane), methods=["POST"])

    return decorate


def _endpoint(act: Callable[[Visit], Done], lane: Lane) -> Callable[[Request], Awaitable[Response]]:
    def run(request: Request, form: dict[str, str]) -> Done:
        site: Site = request.app.state.site
        with site.session(lane) as session:
            return act(Visit(session, request, form))

    async def endpoint(request: Request) -> Response:
        try:
            text = (await request.body()).decode()
            form = parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=100)
        except (ValueError, ClientDisconnect):
            raise invalid("this is not a form in UTF-8") from None
        done = await run_in_threadpool(run, request, dict(form))
        return JSONResponse({"notice": inline(done.notice), "location": done.location})

    return endpoint


def failure(request: Request, error: DevtwinError, status: int | None = None) -> Response:
    status = status or _STATUS.get(error.code, 400)
    # A sentence starts with a capital, unless it starts with a path or an id.
    message = re.sub(r"^[a-z]+ ", lambda word: word[0].title(), inline(error.message))
    message = message.rstrip(".") + "."
    remedy = error.remedy and inline(error.remedy)
    if request.method != "POST":
        said = {"message": message, "remedy": remedy, "status": status}
        return HTMLResponse(render("error.html", request.app.state.site, said), status)
    details: dict[str, Any] = error.details
    now = details.get("now", {})
    shown = {name: inert(text) for name, text in details.get("shown", now).items()}
    return JSONResponse({"message": message, "remedy": remedy, "now": now, "shown": shown}, status)
